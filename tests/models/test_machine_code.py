"""Compiled loops are kept on the disk, whatever becomes of the disk or the CPU."""

import os
import runpy
import subprocess
import sys

import pytest
from filelock import FileLock
from numba import TypingError

LOOP = """
from whytag.models.compiled import compiled

@compiled
def double(number):
    return 2 * number
"""
REPORT = "print(double(21), sum(double.stats.cache_misses.values()))"


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    (tmp_path / "loop.py").write_text(LOOP)
    return tmp_path / "loop.py"


def compiles(module):
    """Whether a new load of the module has to compile its loop, which must work either way."""
    double = runpy.run_path(str(module))["double"]
    assert double(21) == 42
    return bool(double.stats.cache_misses)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:16] + bytes(len(content) - 24) + content[-8:],
    ],
    ids=["empty", "cut short", "with a hole"],
)
def test_a_damaged_file_is_made_again(module, damage):
    assert compiles(module)
    assert not compiles(module)
    files = [*module.parent.glob("__pycache__/*/*")]
    assert files
    for kept in files:
        kept.write_bytes(damage(kept.read_bytes()))
        assert compiles(module)
        assert not compiles(module)


def test_the_cache_folder_serves_where_the_package_cannot_be_written(module):
    (module.parent / "__pycache__").touch()  # Unlike a folder's mode, a file stops root too.
    assert compiles(module)
    assert not compiles(module)


def test_loops_work_where_nothing_can_be_written(module):
    (module.parent / "__pycache__").touch()
    (module.parent / "cache").touch()
    assert compiles(module)
    assert compiles(module)


def test_portable_code_serves_another_cpu_and_native_code_does_not(module):
    def run(**variables):
        command = [sys.executable, "-c", f"from loop import double; {REPORT}"]
        environment = os.environ | variables
        return subprocess.check_output(command, cwd=module.parent, env=environment, text=True)

    assert run() == "42 1\n"
    assert run(NUMBA_CPU_NAME="generic") == "42 1\n"
    assert run(NUMBA_CPU_FEATURES="") == "42 0\n"


def test_of_processes_that_start_together_only_one_compiles(module):
    code = f"from loop import double; print(flush=True); input(); {REPORT}"
    command = [sys.executable, "-c", code]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    children = [subprocess.Popen(command, cwd=module.parent, text=True, **pipes) for _ in range(3)]
    for child in children:
        child.stdout.readline()
    for child in children:
        print(file=child.stdin, flush=True)
    assert sorted(child.communicate()[0] for child in children) == ["42 0\n", "42 0\n", "42 1\n"]


def test_a_loop_that_fails_to_compile_keeps_nobody_waiting(module):
    double = runpy.run_path(str(module))["double"]
    with pytest.raises(TypingError):
        double(None)
    [lock] = module.parent.glob("__pycache__/*.lock")
    with FileLock(lock, timeout=0) as taken:
        assert taken.is_locked
