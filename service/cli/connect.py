"""A command's client: of a running service or, without --url, of the same routes in process."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from service.cli.options import LANGUAGE, STORE, Command, option, replace_parameter, with_settings
from service.settings import Settings
from whytag import Client

_URL = option("url", str, envvar="WHYTAG_URL", help="A running service, instead of --data.")
_KEY = option("key", str, envvar="WHYTAG_KEY", help="A key for that service.")
_MAILBOX = option("mailbox", str, envvar="WHYTAG_MAILBOX", help="The mailbox to use.")


def with_client(command: Command) -> Command:
    """The command takes `client`, and gets the flags that say which."""

    @wraps(command)
    def run(
        settings: Settings, url: str | None, key: str | None, mailbox: str | None, **given: Any
    ) -> None:
        with open_client(settings, url, key, mailbox) as client:
            command(client=client, **given)

    flags = [_URL, _KEY, _MAILBOX, option("settings", Settings)]
    return with_settings(*STORE, *LANGUAGE)(replace_parameter(run, command, "client", flags))


@contextmanager
def open_client(
    settings: Settings, url: str | None, key: str | None, mailbox: str | None
) -> Iterator[Client]:
    if url:
        with Client(url if "://" in url else f"http://{url}", mailbox, key) as client:
            yield client
        return
    from service.cli.in_process import in_process  # Slow to import, and not needed with --url.

    with in_process(settings) as transport, Client(mailbox=mailbox, transport=transport) as client:
        yield client
