"""Each mailbox's row: its settings, and the versions by which processes agree."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, Select, bindparam, select

from whytag.service.store.database import insert_new
from whytag.service.store.names import mailbox_key, new_id
from whytag.service.store.schema import mailboxes
from whytag.types import ModelName


@dataclass(frozen=True)
class Mailbox:
    """With only a name, this is a mailbox that does not exist yet."""

    name: str
    id: str = ""
    key: str = ""
    version: int = 0
    taught: int = 0
    """The version at which its lessons or tags last changed."""
    model: ModelName = "auto"
    exclusive: bool = False
    closed: bool = False
    precision: float | None = None
    lessons_changed: int = 0
    """The version at which its lessons last changed. A model trained before that is stale."""
    account: str | None = None
    kept: int = 0
    """How many answers it has put in its history."""


_BY_KEY = select(mailboxes).where(mailboxes.c.key == bindparam("key"))
_BY_ID = select(mailboxes).where(mailboxes.c.id == bindparam("id"))
_LOCK_BY_KEY = _BY_KEY.with_for_update()
_UPDATE = mailboxes.update().where(mailboxes.c.id == bindparam("mailbox"))


def find(connection: Connection, name: str) -> Mailbox:
    return _first(connection, _BY_KEY, key=mailbox_key(name)) or Mailbox(name)


def by_id(connection: Connection, id: str, lock: bool = False) -> Mailbox | None:
    return _first(connection, _BY_ID.with_for_update() if lock else _BY_ID, id=id)


def begin_write(connection: Connection, name: str, teaches: bool = True) -> Mailbox:
    """Lock the mailbox, creating it if need be, and count one more write."""
    key = mailbox_key(name)
    while not (found := _first(connection, _LOCK_BY_KEY, key=key)):
        insert_new(connection, mailboxes, **vars(Mailbox(name, new_id(), key)))
    version = found.version + 1
    return update(connection, found, version=version, taught=version if teaches else found.taught)


def update(connection: Connection, mailbox: Mailbox, **values: Any) -> Mailbox:
    if values:
        connection.execute(_UPDATE, values | {"mailbox": mailbox.id})
    return replace(mailbox, **values)


def page(connection: Connection, after: str, limit: int) -> list[Mailbox]:
    query = select(mailboxes).where(mailboxes.c.key > after).order_by(mailboxes.c.key).limit(limit)
    return [Mailbox(**row) for row in connection.execute(query).mappings()]


def erase(connection: Connection, mailbox: Mailbox) -> None:
    connection.execute(mailboxes.delete().where(mailboxes.c.id == mailbox.id))


def _first(connection: Connection, query: Select[Any], **parameters: str) -> Mailbox | None:
    row = connection.execute(query, parameters).mappings().first()
    return Mailbox(**row) if row else None
