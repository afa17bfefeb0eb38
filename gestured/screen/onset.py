"""Where the cursor was when a movement began, so that the movement itself does not displace it."""

from gestured.jit import inlined
from gestured.screen.records import Record, record

#: The signal, the time, the cursor and the hand as they were when the signal began to rise, and its `rise`
#: since.
ONSET = record("signal t x y right up speed still_s rise")


@inlined
def reset_onset(onset: Record, signal: float, cursor: Record, hand: Record) -> None:
    """Put the onset at the present moment."""
    onset.signal, onset.t, onset.rise = signal, cursor.t, 0.0
    onset.x, onset.y = cursor.seen_x, cursor.seen_y
    onset.right, onset.up, onset.speed, onset.still_s = hand.right, hand.up, hand.speed, hand.still_s


@inlined
def follow_onset(onset: Record, signal: float, least_rate: float, cursor: Record, hand: Record) -> None:
    """Page's CUSUM test: the onset is the last moment since which the signal has outrun `least_rate`."""
    onset.rise = signal - onset.signal
    if not onset.rise > least_rate * (cursor.t - onset.t):
        reset_onset(onset, signal, cursor, hand)
