"""When a gesture should fire, in rows after the end of its stroke."""

from typing import NamedTuple

from gestured.motion.features import RATE_HZ
from gestured.training.examples import Example


class Timing(NamedTuple):
    fire: tuple[int, int]
    #: Firing within this range but outside `fire` is neither right nor wrong.
    unsure: tuple[int, int]
    #: Firing this far before the stroke or after the label is ill-timed, but no false alarm.
    tolerated: tuple[int, int] = (0, 15)


#: A stroke ends as the hand slows. A pose needs a moment more, to settle and to differ from a wind-up.
POSE = Timing(fire=(5, 9), unsure=(3, 18))
PATH = Timing(fire=(1, 5), unsure=(-1, 14))
#: A label that marks the moment itself. People place it loosely, which makes a verifier fire early.
INSTANT = Timing(fire=(-1, 5), unsure=(-3, 7), tolerated=(-10, 30))
#: The end of a long path is vague by this share of its length.
_VAGUE_SHARE = 0.18
LATEST_ROWS = POSE.fire[1]


def timing_of(example: Example) -> Timing:
    if example.instant:
        return INSTANT
    if len(example.theta):
        return POSE
    early = min(PATH.unsure[0], -round(_VAGUE_SHARE * example.duration * RATE_HZ))
    return PATH._replace(unsure=(early, PATH.unsure[1]))
