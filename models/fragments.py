"""Compiling a function only as a part of the loops that call it.

By itself, numba optimises each function and generates its machine code, and does both again in each
caller. For functions that Python never calls, that is a sixth of a first start's compiling.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class FragmentCompiler(Compiler):
    """A `pipeline_class` for `numba.njit`."""

    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        library = _Fragment(target.codegen(), "fragment")  # type: ignore[no-untyped-call]
        super().__init__(typing, target, library, *others)  # type: ignore[no-untyped-call]


class _Fragment(JITCodeLibrary):
    """It keeps its LLVM code for others to link, and has no machine code."""

    @property
    def codegen(self) -> Any:
        """numba asks for it only to call `set_env`."""
        return self

    def set_env(self, name: str, environment: Any) -> None:
        """There is no address to write it to."""

    def _optimize_final_module(self) -> None:
        """The caller's library does that."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
