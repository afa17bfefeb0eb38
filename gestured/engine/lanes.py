"""Sixteen float32 values that compiled code handles as one number.

`Lanes` is LLVM's `<16 x float>`, so a kernel written with it reads like scalar maths and is vectorised by
construction: one register with AVX-512, two with AVX2, four with NEON. Plain numbers broadcast. Everything
here exists only inside compiled code; the protocols describe it to the type checker.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Protocol

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 16
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
FLAGS = ir.VectorType(ir.IntType(1), WIDTH)


class Mask(Protocol):
    """One truth value per lane."""

    def __and__(self, other: Mask) -> Mask: ...
    def __or__(self, other: Mask) -> Mask: ...
    def __invert__(self) -> Mask: ...


class Lanes(Protocol):
    """One float32 per lane."""

    def __add__(self, other: Lanes | float) -> Lanes: ...
    def __radd__(self, other: float) -> Lanes: ...
    def __sub__(self, other: Lanes | float) -> Lanes: ...
    def __rsub__(self, other: float) -> Lanes: ...
    def __mul__(self, other: Lanes | float) -> Lanes: ...
    def __rmul__(self, other: float) -> Lanes: ...
    def __truediv__(self, other: Lanes | float) -> Lanes: ...
    def __rtruediv__(self, other: float) -> Lanes: ...
    def __lt__(self, other: Lanes | float) -> Mask: ...
    def __gt__(self, other: Lanes | float) -> Mask: ...
    def __neg__(self) -> Lanes: ...
    def __abs__(self) -> Lanes: ...


class _RegisterType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, llvm_type: Any) -> None:
        self.llvm_type = llvm_type
        super().__init__(name)


register_model(_RegisterType)(lambda manager, type_: models.PrimitiveModel(manager, type_, type_.llvm_type))
LANES = _RegisterType("Lanes", VECTOR)
MASK = _RegisterType("Mask", FLAGS)


def broadcast(builder: Any, scalar: Any) -> Any:
    """Emit a vector with an LLVM scalar in every lane."""
    vector = ir.VectorType(scalar.type, WIDTH)(ir.Undefined)
    vector = builder.insert_element(vector, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(vector, vector, INTEGERS(None))


def as_register(context: Any, builder: Any, value: Any, type_: Any) -> Any:
    """Emit the broadcast of a plain number; lanes and masks pass through."""
    if isinstance(type_, _RegisterType):
        return value
    return broadcast(builder, context.cast(builder, value, type_, types.float32))


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Emit a call to one of LLVM's own intrinsics."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _define(function: Any, result: Any, operands: tuple[Any, ...], emit: Callable[..., Any]) -> None:
    """Teach numba `function` over `operands`, where a plain number may stand for `LANES`."""
    is_builtin = not function.__module__.startswith(__package__)

    def fits(given: Any, wanted: Any) -> bool:
        return given == wanted or (wanted == LANES and isinstance(given, types.Integer | types.Float))

    def infer(a: Any, b: Any = None, c: Any = None) -> Any:
        given = [types.unliteral(type_) for type_ in (a, b, c) if type_ is not None]
        if is_builtin and not any(isinstance(type_, _RegisterType) for type_ in given):
            return None
        return result if len(given) == len(operands) and all(map(fits, given, operands)) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(as_register(context, builder, *pair) for pair in pairs))

    type_callable(function)(lambda context: infer)
    if not is_builtin:
        lower_builtin(function, types.VarArg(types.Any))(lower)
        return
    lower_builtin(function, *[_RegisterType] * len(operands))(lower)
    if operands == (LANES, LANES):
        lower_builtin(function, _RegisterType, types.Number)(lower)
        lower_builtin(function, types.Number, _RegisterType)(lower)


def _arithmetic(instruction: str) -> Callable[..., Any]:
    # Fused multiply-adds only: reassociation would undo the rounding trick in `exp2`.
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract",))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define(_operator, LANES, (LANES, LANES), _arithmetic(_instruction))
_define(operator.lt, MASK, (LANES, LANES), lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(operator.gt, MASK, (LANES, LANES), lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_define(operator.neg, LANES, (LANES,), lambda builder, a: builder.fneg(a))
_define(abs, LANES, (LANES,), lambda builder, a: call_llvm(builder, f"llvm.fabs.v{WIDTH}f32", VECTOR, a))
_define(operator.and_, MASK, (MASK, MASK), lambda builder, a, b: builder.and_(a, b))
_define(operator.or_, MASK, (MASK, MASK), lambda builder, a, b: builder.or_(a, b))
_define(operator.invert, MASK, (MASK,), lambda builder, a: builder.not_(a))


def primitive(result: Any, *operands: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn a function that emits LLVM instructions into one that compiled code can call."""

    def decorate(emit: Callable[..., Any]) -> Any:
        _define(emit, result, operands, emit)
        return emit

    return decorate


@primitive(LANES, LANES)
def _splat(builder: Any, a: Any) -> Any:
    return a


@primitive(LANES, MASK, LANES, LANES)
def _where(builder: Any, mask: Any, a: Any, b: Any) -> Any:
    return builder.select(mask, a, b)


@primitive(LANES, LANES, LANES)
def _maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@primitive(LANES, LANES, LANES)
def _minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@primitive(types.boolean, MASK)
def _any_lane(builder: Any, mask: Any) -> Any:
    return call_llvm(builder, f"llvm.vector.reduce.or.v{WIDTH}i1", ir.IntType(1), mask)


@primitive(types.float32, LANES)
def _lane_sum(builder: Any, a: Any) -> Any:
    for half in (WIDTH >> step for step in range(1, WIDTH.bit_length())):
        a = builder.fadd(a, builder.shuffle_vector(a, a, INTEGERS([i ^ half for i in range(WIDTH)])))
    return builder.extract_element(a, ir.IntType(32)(0))


@primitive(LANES, LANES)
def _low_bits_as_exponent(builder: Any, a: Any) -> Any:
    return builder.bitcast(builder.shl(builder.bitcast(a, INTEGERS), INTEGERS([23] * WIDTH)), VECTOR)


splat: Callable[[float], Lanes] = _splat
where: Callable[[Mask, Lanes | float, Lanes | float], Lanes] = _where
maximum: Callable[[Lanes, Lanes | float], Lanes] = _maximum
minimum: Callable[[Lanes, Lanes | float], Lanes] = _minimum
any_lane: Callable[[Mask], bool] = _any_lane
lane_sum: Callable[[Lanes], float] = _lane_sum
low_bits_as_exponent: Callable[[Lanes], Lanes] = _low_bits_as_exponent
