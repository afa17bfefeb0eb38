"""When a gesture should fire, in rows after the end of its stroke."""

from typing import NamedTuple

from gestured.training.examples import Example


class Timing(NamedTuple):
    fire: tuple[int, int]
    #: Firing within this range but outside `fire` is neither right nor wrong.
    unsure: tuple[int, int]
    #: Firing this far before the stroke or after the label is ill-timed, but no false alarm.
    tolerated: tuple[int, int] = (0, 15)


#: A stroke ends as the hand slows. A pose needs a moment more, to settle and to differ from a wind-up.
POSE = Timing(fire=(4, 8), unsure=(1, 16))
PATH = Timing(fire=(0, 4), unsure=(-3, 14))
#: A label that marks the moment itself.
INSTANT = Timing(fire=(-3, 2), unsure=(-6, 6), tolerated=(-10, 30))
LATEST_ROWS = POSE.fire[1]


def timing_of(example: Example) -> Timing:
    return INSTANT if example.instant else POSE if len(example.theta) else PATH
