"""`whytag worker`."""

from service.cli.options import LANGUAGE, STORE, with_settings
from service.jobs.worker import work_forever
from service.settings import Settings


@with_settings(*STORE, *LANGUAGE, "backbone", "lease_seconds")
def worker(settings: Settings) -> None:
    """Run training jobs. Give it the service's store, encoder and word vectors."""
    work_forever(settings)
