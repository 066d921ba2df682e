"""Tuples that stay on the side of the compiled loops."""

from typing import TYPE_CHECKING, Generic, TypeVar

from numba import types
from numba.experimental import structref

from whytag.models.compiled import compiled

Value = TypeVar("Value")


class Held(structref.StructRefProxy, Generic[Value]):
    """A loop is handed it as one pointer, where a tuple would be converted array by array."""

    value: Value
    """Only compiled loops can read it."""

    if TYPE_CHECKING:

        def __new__(cls, value: Value) -> "Held[Value]": ...


@structref.register
class _HeldType(types.StructRef):
    pass


structref.define_proxy(Held, _HeldType, ["value"])  # type: ignore[no-untyped-call]


@compiled
def hold(value: Value) -> Held[Value]:
    return Held(value)
