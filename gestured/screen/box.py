"""The box in front of a shoulder that stands for the screen while a hand steers, in arm lengths."""

#: Its middle is a little outside the shoulder, and above it.
BOX_WIDTH, BOX_HEIGHT, BOX_OUTWARD, BOX_UPWARD = 0.9, 0.72, 0.08, 0.07


def reach_for(x: float, y: float) -> tuple[float, float]:
    """How far right of its shoulder, and above it, a right wrist puts the cursor on (x, y)."""
    return BOX_OUTWARD + (x - 0.5) * BOX_WIDTH, BOX_UPWARD + (0.5 - y) * BOX_HEIGHT
