"""What a verifier learns from: a weighted sample of the rows that pass its gate, and their targets."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured.motion.features import RATE_HZ
from gestured.motion.labels import Take
from gestured.spotting.evidence import SCORE, gate_many, gather_many
from gestured.spotting.stillness import mark_still, rule
from gestured.spotting.verifier import FIRE, UNDER_WAY
from gestured.support.arrays import Bools, Floats, Ints, Singles
from gestured.training.chains import Fitted
from gestured.training.dataset import Batch
from gestured.training.examples import Example
from gestured.training.settings import Settings
from gestured.training.tasks import Task

#: What a logit should say on a row.
NO, YES, EITHER = 0, 1, -1
#: How much likelier a row is to be sampled if the whole chain matches, and if it should fire.
_MATCHING, _FIRING = 4.0, 24.0
#: A gesture's movement goes on for about this long after its label.
_RETURN_S = 0.5


class Samples(NamedTuple):
    #: As `to_bfloat16` gives it, which halves the memory that training needs.
    evidence: NDArray[np.uint16]
    #: (samples, 2), for `FIRE` and `UNDER_WAY`.
    targets: Ints
    weights: Floats
    #: On the dataset's clock, or NaN for simulated movement.
    t: Floats

    @classmethod
    def join(cls, parts: Sequence["Samples"]) -> "Samples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def to_bfloat16(values: Singles) -> NDArray[np.uint16]:
    """The upper half of each number, rounded. NumPy's own half precision takes ten times as long."""
    return ((values.view(np.uint32) + 0x8000) >> 16).astype(np.uint16)


def from_bfloat16(halves: NDArray[np.uint16]) -> Singles:
    return np.left_shift(halves, 16, dtype=np.uint32).view(np.float32)


def near_miss_weight(task: Task, settings: Settings) -> float:
    """Only a gesture of the fingers alone is spoilt by one wrong finger."""
    if task.examples[0].fingers and not task.examples[0].theta.size:
        return settings.wrong_finger_weight * task.is_of_fingers
    return settings.near_miss_weight * _scarcity(task, settings)


def _scarcity(task: Task, settings: Settings) -> float:
    """From 0 to 1, how much a gesture needs bent paths to show its limits.

    Many examples show them by themselves. So do the fingers of a hand that follows a path, since little else
    has both that path and those fingers. Bending a gesture with a θ may only give it another θ.
    """
    if task.examples[0].theta.size or task.examples[0].fingers:
        return 0.0
    return float(np.interp(len(task.examples), settings.near_miss_examples, (0, 1, 1, 0)))


def _covered(t: Floats, spans: Floats) -> Bools:
    """Which of these moments lie in any of the spans (starts, ends)."""
    begun, ended = (np.searchsorted(times, t) for times in np.sort(spans.T))
    covered: Bools = begun > ended
    return covered


class Sampler:
    """Samples batches for one task. `offsets` place each take on the dataset's clock."""

    def __init__(
        self,
        task: Task,
        fitted: Fitted,
        columns: Mapping[str, int],
        offsets: Mapping[Take, float],
        settings: Settings,
    ) -> None:
        self._task, self._fitted, self._columns = task, fitted, columns
        self._offsets, self._settings = offsets, settings
        rivals = [(x, offsets[take]) for take in offsets for x in take.labels if x.gesture != task.gesture]
        self._rivals = np.array([(x.start + at, x.end + at + _RETURN_S) for x, at in rivals]).reshape(-1, 2)
        # Near misses stand in for gestures that the takes lack. Those that they have share that weight, or
        # each that was added would press in on this one, and cost it recall.
        self._share = (1 + len({x.gesture for x, _ in rivals})) ** -_scarcity(task, settings)

    def sample(self, batch: Batch, count: float, simulated: bool, seed: int) -> Samples:
        """About `count` samples at most."""
        detector, scorer, usual = self._fitted
        scores, plan = scorer.score(batch.rows, self._columns), scorer.plan(self._columns)
        score, weights = scores[:, plan[SCORE], 0], np.ones(len(scores))
        if simulated:
            targets = self._simulated_targets(score > np.percentile(usual, self._settings.lookalike))
        elif batch.strayed is not None:
            targets = self._near_miss_targets(batch, batch.strayed)
            weights *= near_miss_weight(self._task, self._settings) * self._share
        else:
            targets = self._targets(batch)
            weights[_covered(batch.t, self._rivals) & (targets[:, FIRE] == NO)] = self._share
        passed, still = np.empty((2, len(scores)), bool)
        gate_many(scores, plan, detector.gate, passed)
        mark_still(batch.rows, rule(detector.stillness, self._columns), still)
        targets[~still, FIRE] = EITHER
        interest = np.select([targets[:, FIRE] == YES, score > detector.gate], [_FIRING, _MATCHING], 1.0)
        interest *= passed & (targets != EITHER).any(axis=1)
        chance = np.minimum(interest * count / max(interest.sum(), 1), 1)
        rows = np.flatnonzero(np.random.default_rng(seed).random(len(chance)) < chance)
        evidence: Singles = np.empty((len(rows), detector.evidence_size), np.float32)
        gather_many(batch.rows, scores, rows, plan, evidence)
        t = np.full(len(rows), np.nan) if simulated else batch.t[rows]
        return Samples(to_bfloat16(evidence), targets[rows], weights[rows] / chance[rows], t)

    def _simulated_targets(self, alike: Bools) -> Ints:
        """The simulated person may happen to make the very gesture, under any name or none."""
        reach = round(self._task.stroke_rows)
        near = np.convolve(alike, np.ones(2 * reach + 1))[reach:-reach] > 0
        return np.where(near[:, None], EITHER, np.full(2, NO))

    def _near_miss_targets(self, batch: Batch, strayed: Floats) -> Ints:
        """Only whether to fire on the examples is taught."""
        task, settings, targets = self._task, self._settings, np.full((len(batch.t), 2), EITHER)
        if not near_miss_weight(task, settings):
            return targets
        least = max(settings.near_miss, settings.beyond_spread * task.spread)
        # What leads up to an instant may be no part of the gesture, so bending it need not spoil it.
        for _, start, end, stop in self._within([e for e in task.examples if not e.instant], batch):
            if task.is_of_fingers:
                rows = np.arange(start, min(max(stop, end) + 1, len(targets)))
                targets[rows[strayed[rows, 1] > settings.wrong_finger], FIRE] = NO
            elif np.mean(strayed[start : end + 1, 0] ** 2) > least**2:
                targets[start : stop + settings.tolerated[1], FIRE] = NO
        return targets

    def _within(self, examples: Sequence[Example], batch: Batch) -> list[tuple[Example, int, int, int]]:
        """Each example in this batch, with the rows of its start, of its end and of its label's end."""
        first, last = batch.t[[0, -1]].tolist()
        inside = [e for e in examples if first <= e.end + self._offsets[e.take] <= last]
        rows = [batch.row_at(np.add((e.start, e.end, e.label.end), self._offsets[e.take])) for e in inside]
        return [
            (e, int(start), int(end), int(stop)) for e, (start, end, stop) in zip(inside, rows, strict=True)
        ]

    def _targets(self, batch: Batch) -> Ints:
        task, settings, targets = self._task, self._settings, np.full((len(batch.t), 2), NO)

        def mark(first: float, last: int, logit: int | slice, target: int) -> None:
            targets[max(round(first), 0) : max(last + 1, 0), logit] = target

        for _, start, _, stop in self._within(task.ignored, batch):
            mark(start, stop + settings.tolerated[1], slice(None), EITHER)
        for example, start, end, stop in self._within(task.examples, batch):
            until = int(batch.row_at(example.until + self._offsets[example.take]))
            firing, tolerated = settings.firing, settings.tolerated
            if example.instant:
                firing, tolerated = settings.instant_firing, settings.instant_tolerated
            elif example.held:
                end += settings.hold_rows
            else:
                tolerated = (
                    min(tolerated[0], -round(settings.vagueness * example.duration * RATE_HZ)),
                    tolerated[1],
                )
            last = max(until, end)
            if example.fingers and until > end:
                # It goes on, and may fire as soon as it is sure. It need not until a good part has been seen.
                mark(start + settings.earliest_rows, stop + settings.tolerated[1], FIRE, EITHER)
                end, last = end + (until - end) // 4, until - 2
            mark(end + tolerated[0], last + tolerated[1], FIRE, EITHER)
            mark(end + firing[0], max(end + firing[1], last), FIRE, YES)
            mark(start, last + tolerated[1], UNDER_WAY, EITHER)
            mark(start + settings.under_way * (end - start), end + firing[1], UNDER_WAY, YES)
        return targets
