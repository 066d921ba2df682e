"""A table's ids are often mere row numbers, so a row must not replace another text by its id."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from service.files.records import Entry, Record, Unreadable, entry_at
from service.files.tagging import fingerprint
from service.settings import Settings
from whytag.types import Lesson

CLASH = (
    'The mailbox has a lesson with this id and another text. Give --id-column "" to keep both, '
    "or undo that lesson first to replace it."
)


def without_clashes(
    entries: Iterable[Entry], stored: Callable[[], Iterable[Lesson]], limits: Settings
) -> Iterator[Entry]:
    """`stored` gives the mailbox's lessons. It is asked once, at the first row that has an id."""

    @cache
    def texts() -> dict[str | None, bytes]:
        return {lesson.id: fingerprint(lesson) for lesson in stored()}

    def checked(row: Lesson) -> Lesson:
        if (text := texts().get(row.id)) and text != fingerprint(_as_stored(row, limits)):
            raise Unreadable(CLASH)
        return row

    for entry in entries:
        match entry:
            case Record(item=Lesson(id=str()) as row, kind="row"):
                yield entry_at(entry.place, entry.kind, partial(checked, row))
            case _:
                yield entry


def _as_stored(row: Lesson, limits: Settings) -> Lesson:
    """A lesson keeps only the readable text of HTML or a mail."""
    if row.text is not None:
        return row
    from service.mailboxes.messages import analyse, to_fields  # Slow to import, and seldom needed.

    return Lesson(**to_fields(analyse(row, limits)))
