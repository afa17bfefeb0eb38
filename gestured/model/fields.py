"""How arrays and chains are validated and written as JSON."""

from dataclasses import fields
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator

from gestured.hmm.background import Background
from gestured.hmm.chain import Chain
from gestured.hmm.emissions import family
from gestured.motion.feature_names import Feature
from gestured.support.arrays import Floats

MAX_FEATURES = 64
_LARGEST = 1e30  # The engine works in single precision.


class Part(BaseModel):
    """The base of every part of a model. Kernels trust the shapes that its validators have checked."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def check_shapes(part: Part, **shapes: tuple[int, ...]) -> None:
    for name, shape in shapes.items():
        if getattr(part, name).shape != shape:
            raise ValueError(f"{name} has shape {getattr(part, name).shape}, where {shape} is needed")


def _array(value: Any) -> Floats:
    array = np.array(value)
    if array.dtype.kind not in "fiu" or not array.ndim or not (np.abs(array) < _LARGEST).all():
        raise ValueError("expected an array of finite numbers")
    return array.astype(np.float64)


def _write(value: Any) -> dict[str, Any]:
    """A dataclass of arrays, with its emission family named by kind."""
    return {
        field.name: {"kind": value.emissions.kind, **_write(value.emissions)}
        if field.name == "emissions"
        else np.asarray(getattr(value, field.name)).tolist()
        for field in fields(value)
    }


def _read(cls: type[Any], value: Any) -> Any:
    if isinstance(value, cls):
        return value
    names = [field.name for field in fields(cls)]
    if not isinstance(value, dict) or set(value) != set(names):
        raise ValueError(f"expected an object with the keys {', '.join(names)}")
    return cls(**{name: _read_field(name, value[name]) for name in names})


def _read_field(name: str, value: Any) -> Any:
    if name == "emissions":
        arrays = dict(value) if isinstance(value, dict) else {}
        return _read(family(str(arrays.pop("kind", ""))), arrays)
    if name == "bounds" and value == []:
        return np.empty((0, 2))  # JSON forgets the width of an empty table.
    return bool(value) if name == "must_finish" else _array(value)


def _feature_name(name: str) -> str:
    Feature.parse(name)
    return name


Single = Annotated[float, Field(gt=-_LARGEST, lt=_LARGEST)]
Array = Annotated[Floats, PlainValidator(_array), PlainSerializer(np.ndarray.tolist)]
StoredChain = Annotated[Chain, PlainValidator(lambda value: _read(Chain, value)), PlainSerializer(_write)]
StoredBackground = Annotated[
    Background, PlainValidator(lambda value: _read(Background, value)), PlainSerializer(_write)
]
FeatureName = Annotated[str, AfterValidator(_feature_name)]
FeatureNames = Annotated[tuple[FeatureName, ...], Field(min_length=1, max_length=MAX_FEATURES)]
