"""The state machine that turns predictions into at most one winner for each movement. It does no I/O.

A variant is *armed*, *rising* while its logit is over the threshold, or *spent*. It fires when it has risen
for two rows and is either sure or no longer climbing. That spends every variant, and each is armed again
once it has stayed under the threshold for its `rearm_rows`. One that is ready too soon after the last is the
same movement going on, such as an arm swung to and fro. It spends every variant again, and does not fire.
"""

from collections.abc import Sequence

import numpy as np

from gestured.jit import inlined, realtime_kernel
from gestured.spotting.verifier import FIRE, LENGTH, UNDER_WAY
from gestured.support.arrays import Floats, Ints, Singles

#: The last axis of a decision: the variant that fires, and the one whose stroke is most surely under way.
WINNER, LEADER = range(2)
NOBODY = -1

_SURE, _LEVELLING = 2.5, 0.15
#: Nothing fires, or is under way, this soon after a gesture. People take longer from one to the next.
_REFRACTORY_ROWS = 15
_LONG_AGO = 1e9

# The state has a row for each variant. The times are in rows.
_THRESHOLD, _REARM, _SINCE_ABOVE, _MARGIN, _SPENT, _SINCE_FIRED = range(6)


class Trigger:
    def __init__(self, rearm_rows: Sequence[int]) -> None:
        self._state = np.zeros((len(rearm_rows), 6))
        self._state[:, _REARM] = rearm_rows
        #: The logit that each variant must pass. Infinity switches it off.
        self.thresholds = self._state[:, _THRESHOLD]
        self.reset()

    def reset(self) -> None:
        self._state[:, _SINCE_ABOVE] = self._state[:, _SINCE_FIRED] = _LONG_AGO

    def is_spent(self, variant: int) -> bool:
        return bool(self._state[variant, _SPENT])

    def push(self, predictions: Singles, decisions: Ints) -> bool:
        """From predictions (T, variants, 3) to decisions (at least T, 2). False if all are `NOBODY`."""
        return _push(self._state, predictions, decisions)


@realtime_kernel
def _push(state: Floats, predictions: Singles, decisions: Ints) -> bool:
    eventful = False
    for row in range(len(predictions)):
        winner, leader, best, lead, any_ready = NOBODY, NOBODY, 0.0, 0.0, False
        for variant in range(len(state)):
            own, prediction = state[variant], predictions[row, variant]
            margin, under_way = prediction[FIRE] - own[_THRESHOLD], prediction[UNDER_WAY] - own[_THRESHOLD]
            ready = _advance(own, margin)
            any_ready |= ready
            # A stroke that was half over when the last gesture fired is that same movement.
            if ready and own[_SINCE_FIRED] >= max(prediction[LENGTH] / 2, _REFRACTORY_ROWS) and margin > best:
                winner, best = variant, margin
            if under_way > lead and not own[_SPENT] and own[_SINCE_FIRED] > _REFRACTORY_ROWS:
                leader, lead = variant, under_way
        if any_ready:
            for own in state:
                own[_SPENT], own[_SINCE_FIRED] = 1, 0
        decisions[row, WINNER], decisions[row, LEADER] = winner, leader
        eventful |= winner != NOBODY or leader != NOBODY
    return eventful


@inlined
def _advance(own: Floats, margin: float) -> bool:
    """Move one variant on by a row, and say whether it is ready to fire."""
    own[_SINCE_ABOVE] += 1
    own[_SINCE_FIRED] += 1
    if own[_SINCE_ABOVE] > own[_REARM]:
        own[_SPENT] = 0
    previous, own[_MARGIN] = own[_MARGIN], margin
    if not margin > 0:
        return False
    risen, own[_SINCE_ABOVE] = own[_SINCE_ABOVE] == 1, 0
    return bool(risen and not own[_SPENT] and (margin > _SURE or margin < previous + _LEVELLING))
