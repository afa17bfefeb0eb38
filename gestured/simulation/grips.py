"""What the fingers can be told to do: the named shapes, and those of everyday life."""

from typing import NamedTuple

from gestured.errors import InputError


class Finger(NamedTuple):
    """Angles from a straight finger. The last joint follows the middle one, as its tendon makes it."""

    knuckle_deg: float
    middle_deg: float
    #: Toward the thumb.
    spread_deg: float = 0.0


STRAIGHT, LOOSE, CURLED = Finger(0, 2), Finger(28, 38), Finger(80, 100)
#: Places of the thumb's tip, in hand lengths from the wrist: to the thumb's side, along, and out of the palm.
THUMB_OUT, THUMB_UP, THUMB_BESIDE = (0.54, 0.5, 0.08), (0.6, 0.43, 0.1), (0.28, 0.66, 0.1)
THUMB_LOOSE, THUMB_OPPOSED, THUMB_ACROSS = (0.3, 0.56, 0.2), (0.22, 0.4, 0.5), (0.0, 0.45, 0.3)


class Grip(NamedTuple):
    """The pose of one hand. The defaults are a relaxed hand."""

    index_finger: Finger = LOOSE
    middle_finger: Finger = Finger(32, 44)
    ring_finger: Finger = Finger(35, 48)
    little_finger: Finger = Finger(36, 48, -5)
    thumb: tuple[float, float, float] = THUMB_LOOSE
    #: The forearm's turn. At 0 the palm faces inward; at 90 it faces down, or forward if the hand is upright.
    roll_deg: float = 30.0
    #: If given, the thumb's tip goes this far from the index finger's, in place of `thumb`.
    gap_m: float | None = None


def apart(gap_m: float, others: Finger = LOOSE) -> Grip:
    """Thumb and index finger hold this gap, up to about 0.6 hand lengths. At 0.01 their pads touch."""
    opening = min(gap_m / 0.11, 1.0)
    index = Finger(52 - 37 * opening, 56 - 41 * opening)
    return Grip(index, others, others, others, roll_deg=55, gap_m=gap_m)


GRIPS = {
    "open": Grip(Finger(0, 2, 9), STRAIGHT, Finger(0, 2, -8), Finger(0, 2, -20), THUMB_OUT, 85),
    "fist": Grip(CURLED, CURLED, CURLED, CURLED, THUMB_ACROSS, 75),
    "index": Grip(STRAIGHT, CURLED, CURLED, CURLED, THUMB_ACROSS, 65),
    "pinch": apart(0.01),
    "victory": Grip(Finger(0, 2, 13), Finger(0, 2, -11), CURLED, CURLED, (-0.06, 0.43, 0.28), 85),
    "thumb_up": Grip(CURLED, CURLED, CURLED, CURLED, THUMB_UP, 0),
    "thumb_down": Grip(CURLED, CURLED, CURLED, CURLED, THUMB_UP, 175),
    "none": Grip(),
    # The rest are not shapes of the `hand` topic, or are another way to make one.
    "flat": Grip(STRAIGHT, STRAIGHT, STRAIGHT, STRAIGHT, THUMB_BESIDE, 85),
    "ok": apart(0.01, Finger(10, 12, -8)),
    "tight_pinch": apart(0.01, CURLED),
    "horns": Grip(Finger(0, 2, 5), CURLED, CURLED, Finger(5, 5, -14), (-0.04, 0.44, 0.3), 85),
    "three": Grip(Finger(0, 2, 12), STRAIGHT, Finger(8, 5, -10), CURLED, (-0.1, 0.42, 0.22), 85),
    "shaka": Grip(CURLED, CURLED, CURLED, Finger(5, 5, -25), THUMB_UP, 40),
    "cup": Grip(*(Finger(25, 50),) * 4, thumb=THUMB_OPPOSED, roll_deg=5),
    "claw": Grip(Finger(5, 60, 8), Finger(5, 60), Finger(5, 60, -8), Finger(5, 60, -16), THUMB_OUT, 60),
    "limp": Grip(Finger(15, 22), Finger(20, 28), Finger(24, 32), Finger(24, 32, -8), THUMB_LOOSE, 50),
}
#: What hands do when nothing is meant by it. The commoner come more often.
EVERYDAY = (*("none", "limp") * 4, *("open", "flat", "cup") * 2, "claw", "fist", "index", "tight_pinch")


def grip_named(name: str) -> Grip:
    if name not in GRIPS:
        raise InputError(f"the simulated person has no shape {name!r}; choose from {', '.join(GRIPS)}")
    return GRIPS[name]
