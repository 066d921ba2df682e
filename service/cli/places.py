"""Which of --url, --database and --data counts. It imports little, for `filter`'s sake."""

import os
from collections.abc import Container


def prefer_flags(typed: Container[str]) -> None:
    """Drop the variables that would outrank a typed place, for child processes too."""
    if "data" in typed:
        os.environ.pop("WHYTAG_DATABASE", None)
    if "data" in typed or "database" in typed:
        os.environ.pop("WHYTAG_URL", None)


def service_url(flag: str | None) -> str | None:
    """Ask after `prefer_flags`."""
    url = os.getenv("WHYTAG_URL") if flag is None else flag
    return url if not url or "://" in url else f"http://{url}"
