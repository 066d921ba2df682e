"""Where numba's cache files are kept, and which of them are read.

By itself, numba does not read a cache that it cannot write, serves only one model of CPU, fails
for good on a damaged file, and has an index that two processes can garble.
"""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from llvmlite.binding import get_host_cpu_features
from numba.core.caching import IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult

from whytag.models.folders import cache_home

_X86_64_V3 = ["avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"]
_LONGEST_WAIT_SECONDS = 60


class MachineCodeCache(NullCache):
    """A folder for each signature and CPU. One that is damaged counts as missing."""

    def __init__(self, function: Callable[..., Any], version: str) -> None:
        """`version` must change whenever the function would compile to something else."""
        source = Path(function.__code__.co_filename)
        self._home = Path(os.environ.get("NUMBA_CACHE_DIR") or source.parent / "__pycache__")
        self._label = f"{source.stem}.{function.__name__}"
        self._turn = ExitStack()
        self._identity = (
            function.__module__,
            function.__code__.co_firstlineno,
            version,
            numba.__version__,
            sys.implementation.cache_tag,
            os.environ.get("NUMBA_BOUNDSCHECK"),
        )

    def serve(self, dispatcher: Any) -> None:
        compile_loop = dispatcher._compiler.compile

        def compile_or_give_way(*arguments: Any) -> Any:
            try:
                return compile_loop(*arguments)
            except BaseException:
                self._turn.close()
                raise

        dispatcher._cache, dispatcher._compiler.compile = self, compile_or_give_way

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """After None, numba compiles the loop and saves it. Other processes wait for that."""
        target_context.refresh()
        if loaded := self._find(sig, target_context):
            return loaded
        for folder in self._folders(sig, target_context.codegen().magic_tuple()):
            with suppress(OSError):  # A timeout is one too.
                self._turn.enter_context(FileLock(f"{folder}.lock", _LONGEST_WAIT_SECONDS))
                break
        if loaded := self._find(sig, target_context):
            self._turn.close()
        return loaded

    def save_overload(self, sig: Any, cres: Any) -> None:
        """Where no folder can be written, every start compiles."""
        with self._turn:
            if cres.library.has_dynamic_globals:  # It holds addresses in this process.
                return
            parts = cres._reduce()
            for folder in self._folders(sig, cres.codegen.magic_tuple()):
                with suppress(OSError):
                    _save(folder, parts)
                    return

    def _find(self, signature: Any, context: Any) -> Any:
        system, model, features = context.codegen().magic_tuple()
        targets = [(system, model, features), *((system, each, "") for each in _portable_cpus())]
        for target in targets:
            for folder in self._folders(signature, target):
                if parts := _load(folder):
                    return CompileResult._rebuild(context, *parts)  # type: ignore[no-untyped-call]
        return None

    def _folders(self, signature: Any, target: tuple[str, str, str]) -> list[Path]:
        key = repr((self._identity, signature, target))
        name = f"{self._label}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"
        folders = [self._home / name]
        with suppress(RuntimeError):  # A user may have no home.
            folders.append(cache_home() / "compiled" / name)
        return folders


@cache
def _portable_cpus() -> list[str]:
    """The values of NUMBA_CPU_NAME whose code this CPU runs, the quickest first."""
    with suppress(RuntimeError):  # LLVM cannot tell on every system.
        features = get_host_cpu_features()
        if all(features.get(name) for name in _X86_64_V3):
            return ["x86-64-v3", "generic"]
    return ["generic"]


def _load(folder: Path) -> Any:
    with suppress(OSError):
        if (folder / "checksum").read_bytes() == _checksum(folder):
            return _cache_file(folder).load("code")
    return None


def _save(folder: Path, parts: Any) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    file = _cache_file(folder)
    file.flush()  # Saving reads the index, which may be what is damaged.
    file.save("code", parts)
    (folder / "checksum").write_bytes(_checksum(folder))


def _cache_file(folder: Path) -> Any:
    return IndexDataCacheFile(folder, "loop", source_stamp=None)  # type: ignore[no-untyped-call]


def _checksum(folder: Path) -> bytes:
    """Of numba's index and data. numba would run whatever a damaged file holds."""
    files = sorted(folder.glob("*.nb[ic]"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
