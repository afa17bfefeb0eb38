"""The box in front of a shoulder that stands for the screen while a hand steers, in arm lengths.

The page's server imports this, so it has no numba. The kernel compiles the functions that it needs.
"""

#: Its centre is a little outside the shoulder, and above it.
BOX_WIDTH, BOX_HEIGHT, BOX_OUTWARD, BOX_UPWARD = 0.9, 0.72, 0.08, 0.07


def box_centre(side: int) -> float:
    """How far right of its shoulder the centre of the box is, for the hand SIDES[side]."""
    return BOX_OUTWARD * (2 * side - 1)


def place_in_box(right: float, up: float) -> tuple[float, float]:
    """The cursor's (x, y) for a wrist this far right of the box's centre, and this far above its shoulder."""
    return 0.5 + right / BOX_WIDTH, 0.5 - (up - BOX_UPWARD) / BOX_HEIGHT


def reach_for(x: float, y: float) -> tuple[float, float]:
    """The inverse: how far right of its shoulder, and above it, a right wrist puts the cursor on (x, y)."""
    return BOX_OUTWARD + (x - 0.5) * BOX_WIDTH, BOX_UPWARD + (0.5 - y) * BOX_HEIGHT
