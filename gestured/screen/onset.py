"""Where the cursor was when a movement began, so that the movement itself does not displace it."""

from gestured.jit import inlined
from gestured.screen.records import Record, record

#: A signal, the time, the cursor's aim and the hand when the signal began to rise. `gain` is its rise since.
ONSET = record("signal t x y right up speed still_s gain")


@inlined
def mark(onset: Record, signal: float, cursor: Record, hand: Record) -> None:
    onset.signal, onset.t, onset.gain = signal, cursor.t, 0.0
    onset.x, onset.y = cursor.aim_x, cursor.aim_y
    onset.right, onset.up, onset.speed, onset.still_s = hand.right, hand.up, hand.speed, hand.still_s


@inlined
def watch(onset: Record, signal: float, least_rate: float, cursor: Record, hand: Record) -> None:
    """Page's CUSUM test: the onset is the last moment since which the signal has outrun `least_rate`."""
    onset.gain = signal - onset.signal
    if not onset.gain > least_rate * (cursor.t - onset.t):
        mark(onset, signal, cursor, hand)
