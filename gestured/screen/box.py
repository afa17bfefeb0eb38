"""The box in front of a shoulder that stands for the screen while a hand steers, in arm lengths."""

#: Its middle is a little outside the shoulder, and above it.
BOX_WIDTH, BOX_HEIGHT, BOX_OUTWARD, BOX_UPWARD = 0.9, 0.72, 0.08, 0.07
