"""Connections and transactions. All that differs between the two databases is here."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, make_url
from sqlalchemy.dialects import postgresql, sqlite

from service.errors import Invalid, OutOfSpace, ServiceError, Unavailable
from service.settings import Settings
from service.store.migrate import FORMAT, migrate, stored_format

Result = TypeVar("Result")
STORE_FILE = "whytag.sqlite3"
_MOST_REMEMBERED = 50_000


class Database:
    def __init__(self, engine: Engine, begin_read: str, begin_write: str | None) -> None:
        self.engine = engine
        self._begin_read, self._begin_write = begin_read, begin_write
        self._turn: AbstractContextManager[object] = nullcontext()

    def read(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one state of the store throughout."""
        return self._transaction(self._begin_read)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when it ends, or leaves no trace if it raises."""
        with self._turn, self._transaction(self._begin_write) as connection:
            yield connection

    def ask(self, query: Callable[..., Result], *arguments: Any) -> Result:
        with self.read() as connection:
            return query(connection, *arguments)

    async def peek(self, query: Callable[..., Result], *arguments: Hashable) -> Result:
        """`ask`, for the one-row queries that the event loop makes for each request."""
        return await asyncio.to_thread(self.ask, query, *arguments)

    def scrub(self) -> None:
        """Leave nothing that was deleted in the store's files, as far as the database allows."""

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self, begin: str | None) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                if begin:
                    connection.exec_driver_sql(begin)
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            raise _explain(getattr(error, "orig", None) or error) from None


class Sqlite(Database):
    def __init__(self, path: Path) -> None:
        engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": 30, "isolation_level": None},
            max_overflow=-1,
            hide_parameters=True,
        )
        event.listen(engine, "connect", _configure_sqlite)
        super().__init__(engine, "BEGIN", "BEGIN IMMEDIATE")
        # SQLite's own wait for the write lock polls, and is far slower under contention.
        self._turn = threading.Lock()
        self._watcher = sqlite3.connect(path, timeout=30, check_same_thread=False)
        self._remembered: dict[Hashable, Any] = {}
        self._data_version = 0

    async def peek(self, query: Callable[..., Result], *arguments: Hashable) -> Result:
        # `data_version` moves with every commit of any process, and costs microseconds.
        (data_version,) = self._watcher.execute("PRAGMA data_version").fetchone()
        if data_version != self._data_version or len(self._remembered) > _MOST_REMEMBERED:
            self._remembered, self._data_version = {}, data_version
        key = (query, arguments)
        if key not in self._remembered:
            self._remembered[key] = self.ask(query, *arguments)
        result: Result = self._remembered[key]
        return result

    def scrub(self) -> None:
        with self._transaction(None) as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise Unavailable("store_busy", "A long read holds the store's log. Erase again.")

    def keep_log(self) -> None:
        """Use a write-ahead log, so that readers never wait for a writer."""
        with self._transaction(None) as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def close(self) -> None:
        self._watcher.close()
        super().close()


def open_database(settings: Settings) -> Database:
    """Open the store, creating or migrating it where needed."""
    if settings.database:
        database = _postgresql(settings.database)
    else:
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = settings.data / STORE_FILE
        if not path.exists():
            path.touch(mode=0o600)
        database = Sqlite(path)
    try:
        found = database.ask(stored_format)
    except exc.DatabaseError as error:
        raise Invalid("damaged_store", f"The store cannot be read: {error.orig}") from None
    if found < FORMAT:
        with database.write() as connection:
            migrate(connection)
    if isinstance(database, Sqlite):
        database.keep_log()
    return database


def insert_new(connection: Connection, table: Table, **values: Any) -> None:
    """Insert a row, unless another transaction got there first."""
    insert = postgresql.insert if connection.dialect.name == "postgresql" else sqlite.insert
    connection.execute(insert(table).values(values).on_conflict_do_nothing())


def _postgresql(url: str) -> Database:
    if not url.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        raise Invalid("unknown_database", "--database takes a postgresql:// URL.")
    engine = create_engine(
        make_url(url).set(drivername="postgresql+psycopg"),
        connect_args={"connect_timeout": 3, "tcp_user_timeout": 10_000},
        pool_pre_ping=True,
        hide_parameters=True,
    )
    return Database(engine, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", None)


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _explain(error: BaseException) -> ServiceError:
    code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None)
    if code in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "53100"):
        return OutOfSpace("disk_full", "The store's disk is full or failing. Nothing was changed.")
    cause = code or "no connection"
    return Unavailable("store_unavailable", f"The database cannot be used just now ({cause}).")
