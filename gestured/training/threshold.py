"""Setting a verifier's threshold by playing its held-out logits through the firing rule."""

from typing import NamedTuple

import numpy as np

from gestured.arrays import Bools, Floats, Ints
from gestured.model.model import REARM_ROWS
from gestured.spotting.moment import is_moment
from gestured.spotting.verdicts import GATED
from gestured.training.candidates import FIRE, OTHER, UNSURE, Candidates

_THRESHOLDS = np.linspace(-6, 5, 45)
#: Errors are averaged over about this many logits, so that the threshold keeps clear of both sides.
_SOFTNESS = 1.0
#: Among thresholds that do equally well, the one nearest this is taken.
_PREFERRED = 0.0
#: A gesture that repeats itself, such as a wave, must wait longer to fire once. It has to gain this share.
_REARMS, _WORTH_WAITING = (REARM_ROWS, 20, 35), 0.05
_UNTIMELY_WORTH = 0.6
_FALSE_ALARM_COST = 1.0
#: A verifier learns fewer examples than this by heart, so only the chain's score shows what is like them.
FEWEST_TO_GENERALISE = 8


class Validation(NamedTuple):
    """How a verifier did on the takes as they are, each part judged by a network that had not seen it."""

    found: Bools
    #: Each example's best logit, less the threshold.
    margins: Floats
    #: Where on the reel each false alarm was, and how many it stands for.
    alarm_t: Floats
    alarm_weight: Floats
    #: Where other movement looked as much like the gesture as most of its own examples do.
    alike_t: Floats


class Trigger(NamedTuple):
    threshold: float
    rearm_rows: int


def choose_trigger(rows: Candidates, copy: Ints, logits: Floats, examples: int) -> tuple[Trigger, Validation]:
    """`copy` says which copy of the takes each candidate is from; 0 is the plain one."""
    playback = _Playback(rows, copy, logits, examples)
    performances = examples * (copy[rows.example >= 0].max() + 1)
    trigger, best = Trigger(_PREFERRED, _REARMS[0]), -np.inf
    for rearm in _REARMS:
        worths = np.array([_worth(rows, *playback.fire(t, rearm)) for t in _THRESHOLDS]) / performances
        if worths.max() > best + _WORTH_WAITING:
            trigger, best = Trigger(_safest(worths), rearm), worths.max()
        if best > 1 - _WORTH_WAITING:
            break

    threshold = trigger.threshold
    hits, alarms = (fired[copy[fired] == 0] for fired in playback.fire(*trigger))
    margins, own = np.full(examples, GATED), (copy == 0) & (rows.example >= 0)
    np.maximum.at(margins, rows.example[own], logits[own] - threshold)
    found = np.isin(np.arange(examples), rows.example[hits])
    strength = logits if examples >= FEWEST_TO_GENERALISE else rows.evidence[:, 0].astype(float)
    alike = _alike(rows, strength, copy, examples)
    return trigger, Validation(found, margins, rows.t[alarms], rows.weight[alarms], rows.t[alike])


class _Playback:
    """The spotter's firing rule, over all candidates at once."""

    def __init__(self, rows: Candidates, copy: Ints, logits: Floats, examples: int) -> None:
        self._logits, self._own = logits, rows.role != OTHER
        self._performance = copy * examples + rows.example
        self._position = copy * 2**32 + rows.row  # So far apart that no burst spans two copies.
        self._previous = np.where(np.diff(self._position, prepend=-2) == 1, np.roll(logits, 1), GATED)

    def fire(self, threshold: float, rearm_rows: int) -> tuple[Ints, Ints]:
        """The candidates that would fire, as hits and false alarms. A performance's second is an alarm."""
        above = np.flatnonzero(self._logits > threshold)
        burst = np.cumsum(np.diff(self._position[above], prepend=-2 * rearm_rows) > rearm_rows)
        moments = is_moment(self._logits[above] - threshold, self._previous[above] - threshold)
        fired = above[moments][_first_of_each(burst[moments])]
        own = fired[self._own[fired]]
        hits = own[_first_of_each(self._performance[own])]
        return hits, np.setdiff1d(fired, hits)


def _first_of_each(groups: Ints) -> Ints:
    return np.unique(groups, return_index=True)[1]


def _worth(rows: Candidates, hits: Ints, alarms: Ints) -> float:
    timely = rows.role[hits] >= UNSURE
    return float(np.where(timely, 1, _UNTIMELY_WORTH).sum() - _FALSE_ALARM_COST * rows.weight[alarms].sum())


def _safest(worths: Floats) -> float:
    """The one of `_THRESHOLDS` that is worth most together with its neighbours."""
    blur = np.exp(-0.5 * np.square(np.subtract.outer(_THRESHOLDS, _THRESHOLDS) / _SOFTNESS))
    blurred = blur @ np.maximum(worths, worths.max() - 0.5) / blur.sum(axis=1)
    return float(_THRESHOLDS[np.argmax(blurred - 0.002 * np.square(_THRESHOLDS - _PREFERRED))])


def _alike(rows: Candidates, strength: Floats, copy: Ints, examples: int) -> Bools:
    own, peaks = rows.role == FIRE, np.full((copy.max() + 1, examples), GATED)
    np.maximum.at(peaks, (copy[own], rows.example[own]), strength[own])
    alike: Bools = (rows.role == OTHER) & (copy == 0) & (strength > np.percentile(peaks[peaks > GATED], 35))
    return alike
