"""A mailbox's lessons, and an index of which tags each one mentions."""

from collections.abc import Collection, Iterator

from sqlalchemy import Connection, bindparam, func, select

from whytag.service.store import encodings, mailboxes
from whytag.service.store.mailboxes import Mailbox
from whytag.service.store.schema import lessons, mentions
from whytag.training.intake.names import digest
from whytag.training.intake.records import Lesson

_IN_MAILBOX = lessons.c.mailbox_id == bindparam("mailbox")
_KEYS = select(lessons.c.key).where(_IN_MAILBOX)
_COUNT = select(func.count()).where(_IN_MAILBOX)
_BY_KEYS = select(lessons.c.key, lessons.c.body).where(
    _IN_MAILBOX, lessons.c.key.in_(bindparam("keys", expanding=True))
)
_SINCE = select(lessons.c.key, lessons.c.body).where(
    _IN_MAILBOX, lessons.c.version > bindparam("since")
)
_INSERT, _INSERT_MENTIONS = lessons.insert(), mentions.insert()
_REMOVALS = [
    table.delete().where(
        table.c.mailbox_id == bindparam("mailbox"), key.in_(bindparam("keys", expanding=True))
    )
    for table, key in ((lessons, lessons.c.key), (mentions, mentions.c.lesson_key))
]


Position = tuple[int, str]
"""A lesson's place in the order of teaching: the version that wrote it, and its key."""


def keys(connection: Connection, mailbox_id: str) -> list[str]:
    return [*connection.scalars(_KEYS, {"mailbox": mailbox_id})]


def positions(
    connection: Connection, mailbox_id: str, tag_id: str | None = None, since: int = 0
) -> list[Position]:
    """Of the lessons written after a version, or those of them that give a tag; oldest first."""
    query = select(lessons.c.version, lessons.c.key).where(_IN_MAILBOX, lessons.c.version > since)
    if tag_id:
        given = select(mentions.c.lesson_key).where(mentions.c.tag_id == tag_id, mentions.c.given)
        query = query.where(lessons.c.key.in_(given))
    return sorted(map(tuple, connection.execute(query, {"mailbox": mailbox_id})))


def count(connection: Connection, mailbox_id: str) -> int:
    return connection.scalar(_COUNT, {"mailbox": mailbox_id}) or 0


def by_keys(connection: Connection, mailbox_id: str, keys: Collection[str]) -> dict[str, Lesson]:
    rows = connection.execute(_BY_KEYS, {"mailbox": mailbox_id, "keys": [*keys]})
    return {key: Lesson.model_validate_json(body) for key, body in rows}


def sample(connection: Connection, mailbox_id: str, size: int) -> list[Lesson]:
    """Keys are digests, so the first ones are as good as random."""
    query = select(lessons.c.body).where(_IN_MAILBOX).order_by(lessons.c.key).limit(size)
    return [*map(Lesson.model_validate_json, connection.scalars(query, {"mailbox": mailbox_id}))]


def written_since(
    connection: Connection, mailbox_id: str, version: int
) -> Iterator[tuple[str, Lesson]]:
    for key, body in connection.execute(_SINCE, {"mailbox": mailbox_id, "since": version}):
        yield key, Lesson.model_validate_json(body)


def mentioning(connection: Connection, tag_id: str) -> list[str]:
    return [*connection.scalars(select(mentions.c.lesson_key).where(mentions.c.tag_id == tag_id))]


def save(connection: Connection, mailbox: Mailbox, taught: Collection[Lesson]) -> None:
    """Store lessons with distinct ids, in place of any with the same ones."""
    if not taught:
        return
    keyed = {digest(lesson.id): lesson for lesson in taught}
    _remove(connection, mailbox, keyed)
    common = {"mailbox_id": mailbox.id, "version": mailbox.version}
    rows = [
        common
        | {
            "key": key,
            "body": lesson.model_dump_json().encode(),
            "inferred": (lesson.time or lesson.taught).timestamp() if lesson.inferred else None,
        }
        for key, lesson in keyed.items()
    ]
    connection.execute(_INSERT, rows)
    index = [
        {
            "mailbox_id": mailbox.id,
            "lesson_key": key,
            "tag_id": tag,
            "given": tag in (lesson.tags or ()),
        }
        for key, lesson in keyed.items()
        for tag in lesson.mentioned
    ]
    if index:
        connection.execute(_INSERT_MENTIONS, index)


def annotate(connection: Connection, mailbox_id: str, lesson: Lesson) -> None:
    """Store a change that no model learns from. The lesson keeps its version and its place."""
    itself = (lessons.c.mailbox_id == mailbox_id) & (lessons.c.key == digest(lesson.id))
    connection.execute(lessons.update().where(itself), {"body": lesson.model_dump_json().encode()})


def delete(connection: Connection, mailbox: Mailbox, key: str) -> None:
    _remove(connection, mailbox, [key])
    encodings.delete(connection, mailbox.id, key)


def trim_inferred(connection: Connection, mailbox: Mailbox, most: int) -> None:
    """Drop the inferred lessons on the oldest mail, past `most`."""
    inferred = _KEYS.where(lessons.c.inferred.is_not(None))
    oldest = inferred.order_by(lessons.c.inferred.desc(), lessons.c.key).offset(most)
    for key in connection.scalars(oldest, {"mailbox": mailbox.id}).all():
        delete(connection, mailbox, key)


def _remove(connection: Connection, mailbox: Mailbox, keys: Collection[str]) -> None:
    mailboxes.update(connection, mailbox, lessons_changed=mailbox.version)
    for removal in _REMOVALS:
        connection.execute(removal, {"mailbox": mailbox.id, "keys": [*keys]})
