"""Machine instructions that numba has no words for. Only kernels can call them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sim3d.jit.records import CACHE_LINE_BYTES


@intrinsic
def copy_row(typing: Any, target: Any, source: Any) -> Any:
    """Overwrite a record with another. numba's own assignment goes byte by byte."""

    def emit(context: Any, builder: Any, signature: Any, rows: Any) -> None:
        cgutils.raw_memmove(builder, *rows, cgutils.intp_t(target.size), 1)

    return (types.void(target, source), emit) if target == source else None


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set. There must be one."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@intrinsic
def highest_bit(typing: Any, bits: Any) -> Any:
    """The place of the highest bit that is set. There must be one."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(values[0].type(63), builder.ctlz(values[0], cgutils.true_bit))

    return types.int64(types.int64), emit


@intrinsic
def prefetch(typing: Any, row: Any) -> Any:
    """Start to bring a record into the processor's cache, without waiting. It changes nothing."""

    def emit(context: Any, builder: Any, signature: Any, rows: Any) -> None:
        for offset in [*range(0, row.size - 1, CACHE_LINE_BYTES), row.size - 1]:
            _prefetch_byte(builder, rows[0], cgutils.intp_t(offset))

    return types.void(row), emit


@intrinsic
def prefetch_at(typing: Any, row: Any, offset: Any) -> Any:
    """The same, for only the line that holds one of its bytes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _prefetch_byte(builder, *values)

    return types.void(row, types.intp), emit


def _prefetch_byte(builder: Any, row: Any, offset: Any) -> None:
    word = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    byte = builder.gep(builder.bitcast(row, cgutils.voidptr_t), [offset])
    builder.call(function, [byte, word(0), word(3), word(1)])
