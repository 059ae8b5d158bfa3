"""Tables whose index is used as it is.

numba counts a negative index from the end, which lengthens every step from one row to another.
A kernel may name the row NONE, but never acts on what it holds. So here that is a spare one before
the first. Debug mode indexes as numba does, and a test holds its digests to be the same.
"""

import operator
from typing import Any

from numba import types
from numba.core.imputils import lower_builtin
from numba.extending import models, register_model
from numba.np.arrayobj import load_item, store_item


class DirectArray(types.Array):
    """Of one dimension, and with a spare row."""

    def __init__(self, dtype: Any, ndim: int, layout: str, readonly: bool) -> None:
        super().__init__(dtype, ndim, layout, readonly, name=f"direct({dtype}, {readonly})")


register_model(DirectArray)(models.ArrayModel)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (kind, index_kind, *_), (table, index, *_) = signature.args, arguments
    data = builder.extract_value(table, context.data_model_manager[kind].get_field_position("data"))
    return builder.gep(data, [context.cast(builder, index, index_kind, types.intp)])


@lower_builtin(operator.getitem, DirectArray, types.Integer)
def _get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(context, builder, signature, arguments)
    return load_item(context, builder, signature.args[0], address)


@lower_builtin(operator.setitem, DirectArray, types.Integer, types.Any)
def _set(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, address = signature.args[0], _address(context, builder, signature, arguments)
    value = context.cast(builder, arguments[2], signature.args[2], kind.dtype)
    store_item(context, builder, kind, value, address)
    return context.get_dummy_value()
