"""A mailbox's tags."""

from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, bindparam, exists, func, select

from whytag.service.store import encodings
from whytag.service.store.mailboxes import Mailbox
from whytag.service.store.names import new_id
from whytag.service.store.schema import mentions, tags
from whytag.training.intake.names import tag_key


@dataclass(frozen=True)
class Tag:
    id: str
    mailbox_id: str
    key: str
    name: str
    description: str | None = None
    threshold: float | None = None
    declared: bool = False
    """Whether it was created outright, and not merely by a lesson that named it."""
    absorbed: list[str] = field(default_factory=list)
    """The ids of tags merged into it, which trained models may still know."""
    created: int = 0
    """The mailbox's version at the time."""


_OF_MAILBOX = select(tags).where(tags.c.mailbox_id == bindparam("mailbox_id"))
_GIVEN = select(tags.c.id).where(
    tags.c.mailbox_id == bindparam("mailbox"),
    exists().where(mentions.c.tag_id == tags.c.id, mentions.c.given),
)
_DELETE_UNUSED = tags.delete().where(
    tags.c.mailbox_id == bindparam("mailbox"),
    ~tags.c.declared,
    ~exists().where(mentions.c.tag_id == tags.c.id),
)


def of_mailbox(connection: Connection, mailbox_id: str) -> list[Tag]:
    rows = connection.execute(_OF_MAILBOX, {"mailbox_id": mailbox_id}).mappings()
    return sorted((Tag(**row) for row in rows), key=lambda tag: tag.name.casefold())


def given(connection: Connection, mailbox_id: str) -> set[str]:
    """The ids of those that some lesson gives."""
    return {*connection.scalars(_GIVEN, {"mailbox": mailbox_id})}


def count_lessons(connection: Connection, tag: Tag) -> int:
    query = select(func.count()).where(mentions.c.tag_id == tag.id, mentions.c.given)
    return connection.scalar(query) or 0


def create(connection: Connection, mailbox: Mailbox, name: str) -> Tag:
    tag = Tag(new_id(), mailbox.id, tag_key(name), name, created=mailbox.version)
    connection.execute(tags.insert(), vars(tag))
    return tag


def update(connection: Connection, tag: Tag, **values: Any) -> Tag:
    connection.execute(tags.update().where(tags.c.id == tag.id), values)
    return replace(tag, **values)


def delete(connection: Connection, tag: Tag) -> None:
    connection.execute(tags.delete().where(tags.c.id == tag.id))
    encodings.delete(connection, tag.mailbox_id, tag.id)


def delete_unused(connection: Connection, mailbox_id: str) -> None:
    """Drop those that only a lesson had created, and that no lesson names any more."""
    connection.execute(_DELETE_UNUSED, {"mailbox": mailbox_id})
