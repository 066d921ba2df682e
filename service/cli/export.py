"""whytag export"""

from collections.abc import Iterator
from typing import Any

from service.cli.connect import with_client
from service.cli.terminal import json_line, write_utf8
from whytag import Client


@with_client
def export(client: Client) -> None:
    """Write the whole mailbox to standard output, as JSON Lines that `teach` takes back."""
    for record in _records(client):
        write_utf8(json_line(record))


def _records(client: Client) -> Iterator[dict[str, Any]]:
    settings = client.settings()
    for tag in client.tags(quality=False):
        if tag.declared:  # The lessons bring the others back.
            yield {"tag_settings": tag.model_dump(include={"name", "description", "threshold"})}
    for lesson in client.lessons():
        yield lesson.model_dump(mode="json", exclude_defaults=True)
    for message in client.pool():
        yield message.model_dump(mode="json", exclude_defaults=True)
    # These come last, since older lessons need not obey them. The model has a line of its own:
    # a trained one is refused until it has been trained again.
    yield {"mailbox_settings": {"exclusive": settings.exclusive, "closed": settings.closed}}
    yield {"mailbox_settings": {"model": settings.model}}
