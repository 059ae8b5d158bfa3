"""Named tables that reach a kernel as one pointer.

numba passes a tuple of arrays as seven words for each array, in every call. With thirty tables
that costs more time, to compile and to run, than the kernels themselves.
"""

import hashlib
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, models, register_model, unbox

from sim3d.jit.compiling import IS_DEBUG
from sim3d.jit.indexing import DirectArray
from sim3d.jit.records import Fields, Meaning, Table, meanings, with_spare_row


class Declaration(NamedTuple):
    row_type: np.dtype
    per: str  # what it has one row for, if that settles its size
    is_scratch: bool


def table(row_type: Any, *, per: str = "") -> Table:
    """Declares a table in the body of a `TableSet`."""
    return Declaration(np.dtype(row_type), per, is_scratch=False)


def scratch(row_type: Any, *, per: str = "") -> Table:
    """Declares one that can be worked out again from the others, so that it is never saved."""
    return Declaration(np.dtype(row_type), per, is_scratch=True)


_row_type = cache(from_dtype)
_Array = types.Array if IS_DEBUG else DirectArray


class TableSet:
    """One-dimensional arrays as attributes, in Python and in kernels. None can be replaced."""

    def __init__(self, **tables: Table) -> None:
        tables = {name: with_spare_row(each) for name, each in tables.items()}
        directory = np.array([(each.ctypes.data, len(each)) for each in tables.values()], np.intp)
        kinds = {
            name: _Array(_row_type(each.dtype), 1, "C", readonly=not each.flags.writeable)
            for name, each in tables.items()
        }
        vars(self).update(tables, _directory=directory, _address=directory.ctypes.data)
        vars(self).update(_numba_type_=_TableSetType(kinds))

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        return {name: each for name, each in vars(cls).items() if isinstance(each, Declaration)}

    @classmethod
    def declared_columns(cls) -> Iterator[tuple[str, Fields, Meaning]]:
        """Each column that declares anything, with its table. Scratch tables are left out."""
        for name, each in cls.declarations().items():
            if not each.is_scratch:
                yield from ((name, *column) for column in meanings(each.row_type))

    def tables(self) -> dict[str, Table]:
        return {name: each for name, each in vars(self).items() if name[0] != "_"}

    def replacing(self, **tables: Table) -> Self:
        """A set that shares all its tables with this one, but for those given."""
        return type(self)(**self.tables() | tables)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("kernels hold the tables' addresses; write into a table instead")

    def __reduce__(self) -> Any:
        raise TypeError("kernels hold the tables' addresses, so they cannot be copied or pickled")


class _TableSetType(types.Type):
    def __init__(self, kinds: dict[str, Any]) -> None:
        self.kinds = kinds
        super().__init__(f"TableSet_{hashlib.sha256(repr(kinds).encode()).hexdigest()[:12]}")


register_model(_TableSetType)(models.OpaqueModel)


@unbox(_TableSetType)
def _unbox(kind: Any, tables: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(tables, "_address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _TableSetType

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return kind.kinds.get(name)


@lower_getattr_generic(_TableSetType)
def _table(context: Any, builder: Any, kind: Any, pointer: Any, name: str) -> Any:
    """Rebuild an array from its address and length in the directory."""
    directory = builder.bitcast(pointer, cgutils.intp_t.as_pointer())
    row = list(kind.kinds).index(name)
    address, length = (builder.load(cgutils.gep(builder, directory, 2 * row + i)) for i in (0, 1))
    for load in (address, length):
        load.set_metadata("invariant.load", builder.module.add_metadata([]))
    model = context.data_model_manager[kind.kinds[name]]
    size = context.get_abi_sizeof(context.get_data_type(kind.kinds[name].dtype))
    value_type = model.get_value_type()
    fixed = [each(None) for each in value_type.elements]
    fixed[model.get_field_position("itemsize")] = cgutils.intp_t(size)
    strides = model.get_field_position("strides")
    fixed[strides] = value_type.elements[strides]([size])
    data = model.get_field_position("data")
    array = builder.insert_value(
        value_type(fixed), builder.inttoptr(address, value_type.elements[data]), data
    )
    array = builder.insert_value(array, length, model.get_field_position("nitems"))
    return builder.insert_value(array, length, [model.get_field_position("shape"), 0])
