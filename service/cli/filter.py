"""whytag filter. It runs once for every delivery, so with --url it imports next to nothing."""

import json
import sys
from http.client import HTTPConnection, HTTPSConnection
from typing import Annotated, Any
from urllib.parse import urlencode, urlsplit

import typer

from service.cli.stamp import stamp
from service.cli.terminal import warn

Text = str | None


def filter(
    url: Annotated[Text, typer.Option(envvar="WHYTAG_URL", help="A running service.")] = None,
    key: Annotated[Text, typer.Option(envvar="WHYTAG_KEY", help="A key for that service.")] = None,
    mailbox: Annotated[Text, typer.Option(envvar="WHYTAG_MAILBOX", help="The mailbox.")] = None,
    model: Annotated[Text, typer.Option(help="If not the mailbox's default.")] = None,
    timeout: Annotated[float, typer.Option(help="Seconds to wait for the service.")] = 30,
    data: Annotated[Text, typer.Option(help="A data folder instead of --url; slow.")] = None,
    database: Annotated[Text, typer.Option(help="A postgresql:// URL instead.")] = None,
) -> None:
    """Copy a message from standard input, adding X-Whytag-Tags and X-Whytag-Scores.

    Whatever goes wrong, the message is written unchanged and the exit status is 0.
    """
    raw = sys.stdin.buffer.read()
    options = _given(mailbox=mailbox, model=model)
    try:
        if url:
            reply = _ask_service(raw, options, url, key, timeout)
        else:
            reply = _ask_in_process(raw, options, _given(data=data, database=database))
        raw = stamp(raw, reply["tags"], reply["scores"])
    except Exception as error:
        warn(f"whytag filter: the message is passed on untagged: {error}")
    sys.stdout.buffer.write(raw)
    sys.stdout.buffer.flush()


def _given(**values: Text) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def _ask_service(raw: bytes, options: dict[str, Any], url: str, key: Text, timeout: float) -> Any:
    base = urlsplit(url if "://" in url else f"http://{url}")
    connect = HTTPSConnection if base.scheme == "https" else HTTPConnection
    connection = connect(base.netloc, timeout=timeout)
    path = f"{base.path.rstrip('/')}/classify?{urlencode(options | {'explain': 'false'})}"
    headers = {"Content-Type": "message/rfc822"} | _given(
        Authorization=key and f"Bearer {key.strip()}"
    )
    try:
        connection.request("POST", path, raw, headers)
        response = connection.getresponse()
        body = response.read()
    except OSError as error:
        raise OSError(f"No whytag service answers at {url}: {error}") from None
    finally:
        connection.close()
    if response.status != 200:
        is_problem = "problem+json" in response.getheader("Content-Type", "")
        raise OSError(json.loads(body)["detail"] if is_problem else f"HTTP {response.status}")
    return json.loads(body)


def _ask_in_process(raw: bytes, options: dict[str, Any], store: dict[str, Any]) -> Any:
    from base64 import b64encode

    from service.cli.connect import open_client
    from service.settings import Settings

    with open_client(Settings(**store), None, None, options.get("mailbox")) as client:
        eml = b64encode(raw).decode()
        return client.classify(eml=eml, model=options.get("model"), explain=False).model_dump()
