"""A published `frame` message as a frame. A daemon's own has more keys, but these are all that it takes."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from gestured.arrays import Floats
from gestured.errors import InputError
from gestured.motion.body import ROW, Frame, no_points

MAX_FRAME_BYTES = 64 << 10

_FURTHEST = 1e6
_LARGEST_BODY_M = 50.0
# Unix time in milliseconds is past this, and in seconds is not.
_LATEST_S = 1e11

Position = Annotated[list[float | None], Field(min_length=2, max_length=3)]


class _Body(BaseModel):
    model_config = ConfigDict(strict=True)

    points: dict[str, Position | None]
    t: FiniteFloat | None = None
    person: int = 0
    run: str = ""
    v: Literal[1] = 1


class FrameDecoder:
    def __init__(self) -> None:
        self._following: tuple[str, int] | None = None
        self._person = -1

    def decode(self, body: bytes, arrived_s: float) -> Frame:
        """`arrived_s` stands in for a missing `t`."""
        if len(body) > MAX_FRAME_BYTES:
            raise InputError(f"it is over {MAX_FRAME_BYTES >> 10} kB")
        try:
            message = _Body.model_validate_json(body)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{first['loc'][0] if first['loc'] else 'body'}: {first['msg']}") from None
        if message.t is not None and abs(message.t) > _LATEST_S:
            raise InputError("t is too large to be in seconds")
        points = _points(message.points)
        # A publisher that has restarted counts people afresh.
        if (message.run, message.person) != self._following:
            self._following, self._person = (message.run, message.person), self._person + 1
        return Frame(arrived_s if message.t is None else message.t, points, self._person)


def _points(named: dict[str, list[float | None] | None]) -> Floats:
    if named and named.keys().isdisjoint(ROW):
        raise InputError(f"none of its points is one of {', '.join(ROW)}")
    points = no_points()
    for name, position in named.items():
        # NaN fails the comparison, so it too means "not tracked".
        if (
            name in ROW
            and position
            and all(value is not None and abs(value) < _FURTHEST for value in position)
        ):
            points[ROW[name], : len(position)] = position
    solid = points[np.isfinite(points[:, 2])]
    if len(solid) and np.ptp(solid, axis=0).max() > _LARGEST_BODY_M:
        raise InputError("its points are too far apart to be in metres")
    return points
