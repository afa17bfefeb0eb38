"""A body, and the habits that stay the same from one gesture to the next."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gestured.motion.body import Side
from gestured.simulation.geometry import OUTWARD
from gestured.support.arrays import Floats

Posture = Literal["low", "clasped", "behind", "hips", "folded", "ready", "raised", "lap", "desk"]

#: Where a resting wrist lies, in arm lengths from its shoulder: outward, up, forward.
RESTING: dict[Posture, tuple[float, float, float]] = {
    "low": (0.1, -0.94, 0.11),
    "clasped": (-0.22, -0.76, 0.27),
    "behind": (-0.15, -0.82, -0.25),
    "hips": (0.08, -0.68, 0.05),
    "folded": (-0.45, -0.38, 0.3),
    "ready": (-0.08, -0.52, 0.26),
    "raised": (0.0, -0.42, 0.35),
    "lap": (-0.05, -0.72, 0.45),
    "desk": (-0.08, -0.6, 0.5),
}
_STANDING: tuple[Posture, ...] = (
    *("low",) * 8,
    *("ready", "clasped") * 2,
    *("behind", "hips", "folded", "raised"),
)
_SEATED: tuple[Posture, ...] = ("lap", "lap", "lap", "desk", "desk", "folded", "ready", "low")


@dataclass(frozen=True)
class Person:
    """The defaults are an average right-handed adult who stands facing the screen."""

    #: From the shoulder to the wrist, with the arm straight.
    arm_m: float = 0.56
    shoulders_m: float = 0.35
    #: Of the head's centre above the shoulders.
    neck_m: float = 0.22
    #: From the wrist to the tip of the index finger.
    hand_m: float = 0.18
    dominant: Side = "right"
    seated: bool = False
    #: To the right of the screen.
    turn_deg: float = 0.0
    posture: Posture = "low"
    #: Multiplies the duration of every movement.
    slowness: float = 1.0
    #: 1 puts a pointing fingertip on the line from the eye to the target, 0 on that from the shoulder.
    sighting: float = 0.95
    #: How far out a pointing wrist is, in arm lengths.
    extension: float = 0.94
    #: From 0, who swipes from the elbow, to 1, who swipes with the whole arm.
    expansiveness: float = 0.5
    #: How far the elbows stand out from the body: 0 hangs straight down, 1 is about 45°.
    flare: float = 0.6
    #: Multiplies the error of aim and the sway of the body; 0 is a machine.
    unsteadiness: float = 1.0
    #: Of the fingers against the palm, and of the palm, over the average.
    finger_length: float = 1.0
    palm_width: float = 1.0

    @classmethod
    def random(cls, seed: int, *, child: bool | None = None, seated: bool | None = None) -> "Person":
        """One of the public: a fifth are children, a fifth are seated, and half are turned up to 30°."""
        rng = np.random.default_rng([seed, 1])
        young, sitting = rng.random(2) < 0.2
        child = bool(young) if child is None else child
        seated = bool(sitting) if seated is None else seated
        arm_m = rng.uniform(0.36, 0.48) if child else rng.uniform(0.48, 0.64)
        postures = _SEATED if seated else _STANDING
        return cls(
            arm_m=arm_m,
            shoulders_m=arm_m * rng.normal(0.63, 0.04),
            # A child's head is nearly as large as an adult's.
            neck_m=(0.1 + 0.215 * arm_m) * rng.normal(1.0, 0.05),
            hand_m=arm_m * rng.normal(0.325, 0.015),
            dominant="left" if rng.random() < 0.25 else "right",
            seated=seated,
            turn_deg=rng.uniform(-30, 30) if rng.random() < 0.5 else rng.normal(0, 4),
            posture=postures[rng.integers(len(postures))],
            slowness=float(np.exp(rng.uniform(-0.28, 0.28))) * (0.9 if child else 1.0),
            sighting=rng.normal(0.95, 0.1),
            extension=rng.triangular(0.78, 0.95, 1.0),
            expansiveness=rng.random(),
            flare=rng.uniform(0.1, 1.3),
            unsteadiness=rng.uniform(0.6, 1.4),
            finger_length=rng.uniform(0.93, 1.06),
            palm_width=rng.uniform(0.88, 1.12),
        )

    @property
    def shoulder_height_m(self) -> float:
        return 0.45 + self.arm_m if self.seated else 2.5 * self.arm_m

    def shoulder(self, side: Side) -> Floats:
        """At rest, in the torso's frame, whose origin is between the shoulders."""
        return np.array([OUTWARD[side] * self.shoulders_m / 2, 0.0, 0.0])

    def offset(self, side: Side, out: float, up: float, forward: float) -> Floats:
        """A displacement given in arm lengths, as metres in the torso's frame."""
        return np.array([OUTWARD[side] * out * self.arm_m, up * self.arm_m, -forward * self.arm_m])

    def spot(self, side: Side, out: float, up: float, forward: float) -> Floats:
        """A place given in arm lengths from a shoulder, drawn in if it is out of reach."""
        beyond = max(1.0, (out * out + up * up + forward * forward) ** 0.5)
        return self.shoulder(side) + self.offset(side, out, up, forward) / beyond
