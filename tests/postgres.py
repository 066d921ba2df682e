"""A real PostgreSQL on loopback, in a temporary folder."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

from tests.support import eventually, free_port, require

# PostgreSQL refuses to run as root.
_USER = "nobody" if os.geteuid() == 0 else None


@pytest.fixture(scope="session")
def postgres():
    with tempfile.TemporaryDirectory(prefix="whytag-postgres-") as folder:
        running = Postgres(Path(folder))
        yield running
        running.crash()


class Postgres:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        if _USER:
            shutil.chown(folder, _USER)
        flags = ["--no-sync", "--auth=trust", "--username=whytag", "--encoding=UTF8", "--no-locale"]
        assert self._spawn("initdb", *flags).wait() == 0, (folder / "log").read_text()
        self.start()

    def start(self):
        self._process = self._spawn("postgres", "-h", "127.0.0.1", "-p", str(self._port), "-k", "")
        eventually(self._answers)

    def crash(self):
        """End it without a checkpoint, so that the next start recovers from its log."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def url(self, name):
        return f"postgresql://whytag@127.0.0.1:{self._port}/{name}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            return connection.execute(statement)

    def _answers(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()
        with suppress(psycopg.OperationalError):
            return self.execute("SELECT 1")

    def _spawn(self, program, *flags):
        # Debian keeps the server's programs off the path.
        debian = max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"), default=None)
        command = [debian or require(program), "-D", "cluster", *flags]
        with (self._folder / "log").open("a") as log:
            return subprocess.Popen(command, cwd=self._folder, user=_USER, stdout=log, stderr=log)
