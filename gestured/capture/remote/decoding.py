"""A published `frame` message as a frame. A daemon's own has more keys, but these are all that it takes."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from gestured.errors import InputError
from gestured.motion.body import POINT_NAMES, ROW, Frame, no_points
from gestured.support.arrays import Floats

MAX_FRAME_BYTES = 64 << 10

_FURTHEST = 1e6
_LATEST = 1e20

Position = Annotated[list[float | None], Field(min_length=2, max_length=3)]


class _Body(BaseModel):
    model_config = ConfigDict(strict=True)

    points: dict[str, Position | None]
    t: FiniteFloat | None = None
    person: int = 0
    run: str = ""
    v: Literal[1] = 1
    device: object = None
    seq: object = None


class FrameDecoder:
    def __init__(self) -> None:
        self._following: tuple[str, int] | None = None
        self._person = -1
        #: Whether the last frame came in a daemon's envelope, and so in our conventions.
        self.is_from_daemon = False

    def decode(self, body: bytes, arrived_s: float) -> Frame:
        """`arrived_s` stands in for a missing `t`."""
        if len(body) > MAX_FRAME_BYTES:
            raise InputError(f"it is over {MAX_FRAME_BYTES >> 10} kB")
        try:
            message = _Body.model_validate_json(body)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{first['loc'][0] if first['loc'] else 'body'}: {first['msg']}") from None
        if message.t is not None and abs(message.t) > _LATEST:
            raise InputError("t is too large to be a time")
        points = _points(message.points)
        self.is_from_daemon = message.model_fields_set >= {"v", "device", "run", "seq"}
        # A publisher that has restarted counts people afresh.
        if (message.run, message.person) != self._following:
            self._following, self._person = (message.run, message.person), self._person + 1
        return Frame(arrived_s if message.t is None else message.t, points, self._person)


def _points(named: dict[str, list[float | None] | None]) -> Floats:
    if named and named.keys().isdisjoint(ROW):
        raise InputError(f"none of its points is ours, which are {POINT_NAMES}")
    points = no_points()
    for name, position in named.items():
        # NaN fails the comparison, so it too means "not tracked".
        if (
            name in ROW
            and position
            and all(value is not None and abs(value) < _FURTHEST for value in position)
        ):
            points[ROW[name], : len(position)] = position
    return points
