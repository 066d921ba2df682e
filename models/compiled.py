"""The decorators for loops that numba compiles on their first call."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from whytag.models.fragments import FragmentCompiler
from whytag.models.machine_code import MachineCodeCache

Function = TypeVar("Function", bound=Callable[..., Any])

_IN_EVERY_LOOP = map(Path(__file__).with_name, ("compiled.py", "fragments.py", "prefetch.py"))
_checksums = {__name__: zlib.crc32(b"".join(map(Path.read_bytes, _IN_EVERY_LOOP)))}
# Sums may be reordered, so that they run on vector instructions. Infinities keep their meaning.
_OPTIONS: Any = {"fastmath": {"reassoc", "contract", "nsz", "arcp"}, "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Runs without the GIL.

    The machine code is kept in `NUMBA_CACHE_DIR` or beside the module, and failing that in whytag's
    cache folder. Indexes are checked only under `NUMBA_BOUNDSCHECK=1`.
    """
    assert not function.__closure__, "the kept code would hold the first closure's values"
    dispatcher: Any = numba.njit(function, nogil=True, **_OPTIONS)
    MachineCodeCache(function, f"{_checksum(function):x}").serve(dispatcher)
    return cast(Function, dispatcher)


def inner(function: Function, **options: Any) -> Function:
    """For a function that only compiled loops call. It takes less time to compile."""
    _checksum(function)
    register_jitable(pipeline_class=FragmentCompiler, **_OPTIONS, **options)(function)
    return function


def helper(function: Function) -> Function:
    """An `inner` function that makes no array or list, and so counts no references."""
    return inner(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A `helper` that is called for every word, where passing its tuples would cost the most."""
    return inner(function, _nrt=False, forceinline=True)


def monomorphic(function: Function) -> Function:
    """A compiled loop for Python to call, always with arguments of the types of the first call.

    numba would work out their types anew each time, which for named tuples takes longer than most
    loops do. Arrays must keep their dtype, and be contiguous. Other types would be misread in
    silence, so a loop that takes several needs one of these for each.
    """
    machine_code = None

    def call(*arguments: Any) -> Any:
        nonlocal machine_code
        if machine_code is None:
            machine_code = cast(Any, function).compile(tuple(map(numba.typeof, arguments)))
        return machine_code(*arguments)

    return cast(Function, call)


def _checksum(function: Function) -> int:
    """Of all that is compiled in: its file, and the numbers, tables and loops that it imports."""
    module = function.__module__
    if module not in _checksums:
        values = function.__globals__.values()
        homes = {getattr(value, "__module__", "") for value in values}
        imported = sum(_checksums.get(home, 0) for home in homes)
        numbers = [value for value in values if isinstance(value, int | float)]
        tables = b"".join(value.tobytes() for value in values if isinstance(value, np.ndarray))
        path = Path(function.__code__.co_filename)
        source = path.read_bytes() if path.exists() else b""
        _checksums[module] = zlib.crc32(source + repr(numbers).encode() + tables, imported)
    return _checksums[module]
