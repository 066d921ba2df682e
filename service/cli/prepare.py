"""`whytag prepare`."""

from service.cli.options import LANGUAGE, with_settings
from service.mailboxes.language import load_language
from service.settings import Settings


@with_settings(*LANGUAGE)
def prepare(settings: Settings) -> None:
    """Do now what a first start would, for an image or a machine that will have no network."""
    print(load_language(settings).learner.encoder.folder)
