"""What recognition reports. Times are on the source's clock, and one gesture's events share an `id`."""

from dataclasses import dataclass

from gestured.motion.body import Arm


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


Event = Detection | Progress | Hold | Presence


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
