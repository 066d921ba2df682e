"""Asking for memory ahead of its use, which numba has no function for."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

CACHE_LINE = 64
"""In bytes."""
_TO_READ, _INTO_LEVEL_TWO, _AS_DATA = 0, 2, 1


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to load an item of a contiguous array, by its flat index. It reads nothing itself."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        items = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(items, [arguments[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (_TO_READ, _INTO_LEVEL_TWO, _AS_DATA)]
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        instruction = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(instruction, [address, *hints])
        return context.get_dummy_value()

    return types.void(array, index), generate


prefetch = cast(Callable[[np.ndarray, int | np.uint64], None], intrinsic(_prefetch))
