"""Untagged mail to choose suggestions from. A message's position never changes or returns."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from whytag.service.store.mailboxes import Mailbox
from whytag.service.store.schema import pool
from whytag.training.intake.records import Message

_POSITIONS_A_WRITE = 2**24
_IN_MAILBOX = pool.c.mailbox_id == bindparam("mailbox")
_AMONG_KEYS = pool.c.key.in_(bindparam("keys", expanding=True))
_REMOVE_ALL = pool.delete().where(_IN_MAILBOX)
_REMOVE = _REMOVE_ALL.where(_AMONG_KEYS)
_BY_KEYS = select(pool.c.key, pool.c.body).where(_IN_MAILBOX, _AMONG_KEYS)


class Embedding(NamedTuple):
    vectors: str
    """The fingerprint of the word vectors that made it."""
    content: bytes


def position(mailbox: Mailbox, index: int) -> int:
    """Of one of the messages of the present write."""
    return mailbox.version * _POSITIONS_A_WRITE + index


def size(connection: Connection, mailbox_id: str) -> int:
    return connection.scalar(select(func.count()).where(pool.c.mailbox_id == mailbox_id)) or 0


def add(
    connection: Connection, mailbox: Mailbox, mail: dict[str, tuple[Message, Embedding]]
) -> int:
    """Return how many messages with these keys were there before."""
    replaced = remove(connection, mailbox.id, mail)
    rows = [
        {
            "key": key,
            "position": position(mailbox, index),
            "vectors": embedding.vectors,
            "gist": embedding.content,
            "body": message.model_dump_json().encode(),
        }
        for index, (key, (message, embedding)) in enumerate(mail.items())
    ]
    if rows:
        connection.execute(pool.insert().values(mailbox_id=mailbox.id), rows)
    return replaced


def trim(connection: Connection, mailbox_id: str, most: int) -> int:
    """Drop the oldest mail past `most`, and return how much is left."""
    mine = pool.c.mailbox_id == mailbox_id
    if (count := size(connection, mailbox_id)) > most:
        oldest = select(pool.c.position).where(mine).order_by(pool.c.position).limit(count - most)
        connection.execute(pool.delete().where(mine, pool.c.position.in_(oldest)))
    return min(count, most)


def remove(connection: Connection, mailbox_id: str, keys: Collection[str] | None) -> int:
    """Remove the messages with these keys or, with None, all."""
    if keys is None:
        return connection.execute(_REMOVE_ALL, {"mailbox": mailbox_id}).rowcount
    return connection.execute(_REMOVE, {"mailbox": mailbox_id, "keys": [*keys]}).rowcount


def positions(connection: Connection, mailbox_id: str) -> list[int]:
    query = select(pool.c.position).where(pool.c.mailbox_id == mailbox_id)
    return [*connection.scalars(query.order_by(pool.c.position)).all()]


def embeddings_after(
    connection: Connection, mailbox_id: str, position: int
) -> Iterator[tuple[int, Embedding]]:
    query = select(pool.c.position, pool.c.vectors, pool.c.gist).where(
        pool.c.mailbox_id == mailbox_id, pool.c.position > position
    )
    for found, vectors, content in connection.execute(query.order_by(pool.c.position)):
        yield found, Embedding(vectors, content)


def by_keys(connection: Connection, mailbox_id: str, keys: Collection[str]) -> dict[str, Message]:
    rows = connection.execute(_BY_KEYS, {"mailbox": mailbox_id, "keys": [*keys]})
    return {key: Message.model_validate_json(body) for key, body in rows}


def at(connection: Connection, mailbox_id: str, positions: Collection[int]) -> dict[int, Message]:
    query = select(pool.c.position, pool.c.body).where(
        pool.c.mailbox_id == mailbox_id, pool.c.position.in_(positions)
    )
    return {found: Message.model_validate_json(body) for found, body in connection.execute(query)}
