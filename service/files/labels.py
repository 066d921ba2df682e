"""Which labels are tags, which are mere states, and which mean that a message is left out."""

import unicodedata
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from service.files.reading import Reading

STATES = (
    *("inbox", "unread", "opened", "important", "starred", "flagged", "snoozed", "archived"),
    *("archive", "archives", "all mail", "sent", "sent mail", "sent items", "sent messages"),
    *("outbox", "draft", "drafts", "chat", "category *", "imap_*"),
)
DISCARDED = ("spam", "junk", "junk e*mail", "trash", "bin", "deleted items", "deleted messages")


def reason_to_skip(labels: Iterable[str], reading: Reading, from_mail: bool) -> str | None:
    """In a table or JSON, and so not `from_mail`, "spam" is a tag like any other."""
    for label in labels:
        discarded = from_mail and _matches(label, DISCARDED) and not _named(label, reading)
        if discarded or _matches(label, reading.skip_label):
            return f"labelled {label}"
    return None


def choose_tags(labels: Iterable[str], reading: Reading, from_mail: bool) -> list[str]:
    return [
        label
        for label in labels
        if (not reading.include_label or _matches(label, reading.include_label))
        and not _matches(label, reading.exclude_label)
        and not (from_mail and _matches(label, STATES) and not _named(label, reading))
    ]


def fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _named(label: str, reading: Reading) -> bool:
    return fold(label) in map(fold, reading.include_label)


def _matches(label: str, patterns: Sequence[str]) -> bool:
    """A pattern covers a label and those nested under it. Only `*` and `?` are special."""
    name = fold(label)
    globs = (fold(pattern).replace("[", "[[]") for pattern in patterns)
    return any(fnmatchcase(name, glob) or fnmatchcase(name, glob + "/*") for glob in globs)
