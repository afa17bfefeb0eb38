"""What recognition reports. Times are on the source's clock, and one gesture's events share an `id`."""

from dataclasses import dataclass
from typing import Literal

from gestured.motion.body import Arm, Side


@dataclass(frozen=True, slots=True)
class GestureEvent:
    id: int
    person: int
    arm: Arm
    gesture: str
    theta: dict[str, float]
    t: float


@dataclass(frozen=True, slots=True)
class Detection(GestureEvent):
    """A gesture was made. `theta_sd` is the standard deviation of each parameter's error."""

    theta_sd: dict[str, float]
    confidence: float
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Progress(GestureEvent):
    """A gesture seems to be under way. It ends in a `Detection` or in a last `Progress` that is cancelled."""

    progress: float
    cancelled: bool


@dataclass(frozen=True, slots=True)
class Hold(GestureEvent):
    """The pose that ended a detected gesture is still held, until a last `Hold` that is released."""

    theta_sd: dict[str, float]
    released: bool


@dataclass(frozen=True, slots=True)
class Presence:
    """Somebody stepped up or left. `person` counts from 1."""

    person: int
    present: bool
    t: float


Shape = Literal["open", "fist", "index", "pinch", "victory", "thumb_up", "thumb_down", "none"]


@dataclass(frozen=True, slots=True)
class Hand:
    """A hand's shape has changed and settled. A hand that is lost has the shape `none`."""

    person: int
    arm: Side
    shape: Shape
    confidence: float
    t: float


Event = Detection | Progress | Hold | Presence | Hand


@dataclass(frozen=True, slots=True)
class GestureState:
    """Where one gesture stands on the newest frame, and why it is not firing.

    It fires when `confidence` passes `threshold`. `score` is the engine's log-likelihood ratio. It is
    inactive while the source lacks the points in `missing`.
    """

    active: bool
    enabled: bool
    missing: tuple[str, ...]
    score: float
    confidence: float
    threshold: float
    reason: str
