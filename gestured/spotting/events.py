"""What recognition reports. Times are on the source's clock, and one gesture's events share an `id`."""

from dataclasses import dataclass, field
from typing import Literal

from gestured.motion.body import Arm, Side


@dataclass(frozen=True, slots=True)
class ScreenPosition:
    """From (0, 0) at the top left to (1, 1), and beyond for a point that misses the screen.

    `dwell` rises to 1 as a held point nears a click, and `selected` is true on the frame of the click.
    A gesture still in progress has no uncertainty yet: 0.
    """

    x: float
    y: float
    sd_x: float
    sd_y: float
    dwell: float = 0.0
    selected: bool = False


@dataclass(frozen=True, slots=True)
class GestureEvent:
    id: int
    person: int
    arm: Arm
    gesture: str
    theta: dict[str, float]
    t: float
    screen: ScreenPosition | None = field(default=None, kw_only=True, repr=False)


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


Press = Literal["grab", "push", "dwell"]


@dataclass(frozen=True, slots=True)
class Cursor:
    """A hand steers, or has just stopped. `progress` is toward a press of the kind `press`."""

    person: int
    arm: Side
    visible: bool
    x: float
    y: float
    pressed: bool
    progress: float
    press: Press | None
    t: float


@dataclass(frozen=True, slots=True)
class Select(GestureEvent):
    """A click at `screen`, with the fields of a held point. With no such hold, its `id` is negative."""

    theta_sd: dict[str, float]
    released: bool
    press: Press


Event = Detection | Progress | Hold | Presence | Hand | Cursor | Select


@dataclass(frozen=True, slots=True)
class GestureState:
    """Where one gesture stands on the newest frame, and why it is not firing.

    It fires when `confidence` passes `threshold`. `score` is the engine's log-likelihood ratio. It is
    inactive while the source lacks the points in `missing`. One that either arm can make stays active with
    the other arm, and `unseen` has the points that it lacks on any.
    """

    active: bool
    enabled: bool
    missing: tuple[str, ...]
    score: float
    confidence: float
    threshold: float
    reason: str
    unseen: tuple[str, ...] = ()
