"""What a verifier learns from: a weighted sample of the rows that pass its gate, with what each should say."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured.arrays import Floats, Ints, Singles
from gestured.motion.features import RATE_HZ
from gestured.motion.labels import Take
from gestured.spotting.evidence import LANE, SCORE, build_engine, gate_many, gather_many
from gestured.spotting.verifier import FIRE, UNDER_WAY
from gestured.training.chains import Fitted
from gestured.training.dataset import Batch
from gestured.training.examples import Example
from gestured.training.settings import Settings
from gestured.training.tasks import Task

#: What a logit should say on a row.
NO, YES, EITHER = 0, 1, -1
#: How much likelier a row is to be sampled if it should fire, or if the chain alone might take it for the gesture.
_TELLING = 6.0


class Samples(NamedTuple):
    #: Half precision halves the memory that training needs.
    evidence: NDArray[np.float16]
    #: (samples, 2), for `FIRE` and `UNDER_WAY`.
    targets: Ints
    weights: Floats
    #: On the dataset's clock, or NaN for simulated movement.
    t: Floats

    @classmethod
    def join(cls, parts: Sequence["Samples"]) -> "Samples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Sampler:
    """Scores batches against some tasks' patterns. `offsets` place each take on the dataset's clock."""

    def __init__(
        self,
        tasks: Sequence[tuple[Task, Fitted]],
        columns: Mapping[str, int],
        offsets: Mapping[Take, float],
        settings: Settings,
    ) -> None:
        self._tasks, self._columns, self._offsets, self._settings = tasks, columns, offsets, settings

    def sample(self, batch: Batch, count: float, simulated: bool, seed: int) -> list[Samples]:
        """For each task, about `count` samples at most."""
        engine, plans = build_engine([fitted.pattern for _, fitted in self._tasks], self._columns)
        scores = engine.push(batch.rows)
        lots, samples = np.random.default_rng(seed).random(len(batch.t)), []
        for (task, (pattern, usual)), plan in zip(self._tasks, plans, strict=True):
            score, passed = scores[:, plan[SCORE], plan[LANE]], np.empty(len(scores), bool)
            gate_many(scores, plan, pattern.gate, passed)
            if simulated:
                targets = self._simulated_targets(task, score > np.percentile(usual, self._settings.lookalike))
            else:
                targets = self._targets(task, batch)
            telling = (targets[:, FIRE] == YES) | (score > pattern.gate)
            interest = np.where(telling, _TELLING, 1.0) * (passed & (targets != EITHER).any(axis=1))
            chance = np.minimum(interest * count / max(interest.sum(), 1), 1)
            rows = np.flatnonzero(lots < chance)
            evidence: Singles = np.empty((len(rows), pattern.evidence_size), np.float32)
            gather_many(batch.rows, scores, rows, plan, evidence)
            weights = (self._settings.everyday_weight if simulated else 1.0) / chance[rows]
            t = np.full(len(rows), np.nan) if simulated else batch.t[rows]
            samples.append(Samples(evidence.clip(-6e4, 6e4).astype(np.float16), targets[rows], weights, t))
        return samples

    def _simulated_targets(self, task: Task, alike: np.ndarray) -> Ints:
        """The simulated person may happen to make the very gesture, under any name or none."""
        reach = round(task.stroke_rows)
        near = np.convolve(alike, np.ones(2 * reach + 1))[reach:-reach] > 0
        return np.where(near[:, None], EITHER, np.full(2, NO))

    def _targets(self, task: Task, batch: Batch) -> Ints:
        settings, targets = self._settings, np.full((len(batch.t), 2), NO)

        def within(examples: Sequence[Example]) -> list[tuple[Example, int, int, int]]:
            """Each example in this batch, with the rows of its start, of its end and of its label's end."""
            times = np.array([np.add((e.start, e.end, e.label.end), self._offsets[e.take]) for e in examples])
            inside = [k for k, at in enumerate(times) if batch.t[0] <= at[1] <= batch.t[-1]]
            return [(examples[k], *batch.row_at(times[k]).tolist()) for k in inside]

        def mark(first: float, last: int, logit: int | slice, target: int) -> None:
            targets[max(round(first), 0) : max(last + 1, 0), logit] = target

        for _, start, _, stop in within(task.ignored):
            mark(start, stop + settings.tolerated[1], slice(None), EITHER)
        for example, start, end, stop in within(task.examples):
            firing, tolerated = settings.firing, settings.tolerated
            if example.instant:
                firing, tolerated = settings.instant_firing, settings.instant_tolerated
            elif example.held:
                end += settings.hold_rows
            else:
                tolerated = (min(tolerated[0], -round(settings.vagueness * example.duration * RATE_HZ)), tolerated[1])
            last = stop if example.label.evident else end
            mark(end + tolerated[0], last + tolerated[1], FIRE, EITHER)
            mark(end + firing[0], max(end + firing[1], last), FIRE, YES)
            mark(start, last + tolerated[1], UNDER_WAY, EITHER)
            mark(start + settings.under_way * (end - start), end + firing[1], UNDER_WAY, YES)
        return targets
