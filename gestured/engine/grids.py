"""Arrays of `Lanes` that share one buffer, so that a push hands compiled code few arguments.

`Arena` lays the arrays out, and describes each by a `PLACE` record. In a kernel, `view` turns that record
into a `Grid`, which is indexed like the array without its last axis. Indices are not checked.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    make_attribute_wrapper,
    models,
    register_model,
    type_callable,
)
from numpy.typing import ArrayLike

from gestured.engine.lanes import INTEGERS, LANES, VECTOR, WIDTH, Lanes, as_register, broadcast, call_llvm
from gestured.support.arrays import Singles

AXES = 4
PLACE = np.dtype([("start", np.int64), *[(f"axis{axis}", np.int64) for axis in range(AXES)]])
T = TypeVar("T")


class Arena:
    """Collects arrays whose last axis is the lanes."""

    def __init__(self) -> None:
        self._arrays: list[Singles] = []
        self._vectors = 0

    def add(self, values: ArrayLike) -> tuple[int, ...]:
        """Take an array of shape (…, WIDTH), and return its `PLACE`."""
        array = np.asarray(values, np.float32)
        shape = array.shape[:-1]
        place = (self._vectors, *shape, *[1] * (AXES - len(shape)))
        self._arrays.append(array.reshape(-1, WIDTH))
        self._vectors += len(self._arrays[-1])
        return place

    def zeros(self, *shape: int) -> tuple[int, ...]:
        return self.add(np.zeros((*shape, WIDTH), np.float32))

    def memory(self) -> Singles:
        """Everything added, in one buffer in which no vector straddles two cache lines."""
        spare = np.empty((self._vectors + 1) * WIDTH, np.float32)
        skip = -spare.ctypes.data % (WIDTH * spare.itemsize) // spare.itemsize
        memory = spare[skip : skip + self._vectors * WIDTH]
        np.concatenate(self._arrays, out=memory.reshape(-1, WIDTH))
        return memory


def contents(memory: Singles, place: Any) -> Singles:
    """The array at a `PLACE`, for use from Python."""
    start, *shape = place.tolist()
    return memory[start * WIDTH : (start + math.prod(shape)) * WIDTH].reshape(*shape, WIDTH)


class Grid(Protocol[T]):
    """A view of up to four axes, of whole vectors or of one lane. It takes one index for each axis."""

    shape: tuple[int, int, int, int]

    def __getitem__(self, index: int | tuple[int, ...]) -> T: ...
    def __setitem__(self, index: int | tuple[int, ...], value: T | float) -> None: ...


class _GridType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Grid({element})")


_MEMBERS = [("data", types.CPointer(types.float32)), ("shape", types.UniTuple(types.int64, AXES))]
register_model(_GridType)(lambda manager, type_: models.StructModel(manager, type_, _MEMBERS))
make_attribute_wrapper(_GridType, "shape", "shape")
_VECTORS = _GridType(LANES)
_SCALARS = _GridType(types.float32)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Emit a pointer to `grid[index]`, the first two of `values`."""
    (grid_type, index_type), (grid, index) = signature.args[:2], values[:2]
    is_tuple = isinstance(index_type, types.BaseTuple)
    indices = zip(cgutils.unpack_tuple(builder, index), index_type, strict=True) if is_tuple else None
    flat = ir.IntType(64)(0)
    for axis, (value, type_) in enumerate(indices or [(index, index_type)]):
        flat = builder.mul(flat, builder.extract_value(grid, [1, axis]))
        flat = builder.add(flat, context.cast(builder, value, type_, types.int64))
    pointer = builder.gep(builder.extract_value(grid, 0), [builder.mul(flat, flat.type(WIDTH))])
    return builder.bitcast(pointer, context.get_value_type(grid_type.element).as_pointer())


def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature, values), align=4)


def _store(context: Any, builder: Any, signature: Any, values: Any) -> None:
    if signature.args[0] == _VECTORS:
        value = as_register(context, builder, values[2], signature.args[2])
    else:
        value = context.cast(builder, values[2], signature.args[2], types.float32)
    builder.store(value, _address(context, builder, signature, values), align=4)


type_callable(operator.getitem)(
    lambda context: lambda grid, index: grid.element if isinstance(grid, _GridType) else None
)
type_callable(operator.setitem)(
    lambda context: lambda grid, index, value: types.none if isinstance(grid, _GridType) else None
)
lower_builtin(operator.getitem, _GridType, types.Any)(_load)
lower_builtin(operator.setitem, _GridType, types.Any, types.Any)(_store)


def _view(typing: Any, memory: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Loops over grids are short and already vectorised. LLVM would unroll them, at a loss.
        builder.function.attributes.add("optsize")
        fields = builder.bitcast(values[1], ir.IntType(64).as_pointer())
        start, *shape = (builder.load(cgutils.gep(builder, fields, i)) for i in range(1 + AXES))
        data = context.make_array(memory)(context, builder, values[0]).data
        grid = context.make_helper(builder, _VECTORS)
        grid.data = builder.gep(data, [builder.mul(start, start.type(WIDTH))])
        grid.shape = cgutils.pack_array(builder, shape)
        return grid._getvalue()

    return _VECTORS(memory, place), emit


def _one_lane(typing: Any, grid: Any, lane: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = builder.gep(builder.extract_value(values[0], 0), [values[1]])
        return builder.insert_value(values[0], data, 0)

    return _SCALARS(_VECTORS, types.int64), emit


def _store_lanes(typing: Any, array: Any, index: Any, count: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target = context.make_array(array)(context, builder, values[0])
        indices = cgutils.unpack_tuple(builder, values[1])
        pointer = cgutils.get_item_pointer(context, builder, array, target, indices)
        pointer = builder.bitcast(pointer, VECTOR.as_pointer())
        mask = builder.icmp_signed("<", INTEGERS(list(range(WIDTH))), broadcast(builder, values[2]))
        name = f"llvm.masked.store.v{WIDTH}f32.p0"
        call_llvm(builder, name, ir.VoidType(), values[3], pointer, ir.IntType(32)(4), mask)

    return types.none(array, types.UniTuple(types.int64, array.ndim), types.int32, LANES), emit


# view(memory, place): the array that an arena put there.
view: Callable[[Singles, Any], Grid[Lanes]] = intrinsic(_view)
# one_lane(grid, lane): the same array, with plain numbers for elements.
one_lane: Callable[[Grid[Lanes], int], Grid[float]] = intrinsic(_one_lane)
# store_lanes(array, index, count, value): the first `count` lanes go to `array` from `index` onwards.
store_lanes: Callable[[Singles, tuple[int, ...], int, Lanes], None] = intrinsic(_store_lanes)
