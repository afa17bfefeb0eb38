"""Playing each part of the takes to the daemon's recogniser, with verifiers that never saw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gestured.evaluation.outcomes import judge
from gestured.evaluation.pairing import DEFAULT_TOLERANCE_S
from gestured.evaluation.run import Player
from gestured.model.model import Model
from gestured.motion.labels import Label, Take
from gestured.training.folds import Folds


@dataclass
class Validation:
    """How one gesture did."""

    found: list[Label | None] = field(default_factory=list)
    missed: list[Label | None] = field(default_factory=list)
    #: What the person was labelled as doing at each false alarm, if anything.
    false_alarms: list[Label | None] = field(default_factory=list)

    @property
    def recall(self) -> float:
        return len(self.found) / max(len(self.found) + len(self.missed), 1)


def cross_validate(
    by_fold: Sequence[Mapping[str, Model]], folds: Folds, offsets: Mapping[Take, float]
) -> dict[str, Validation]:
    results = {name: Validation() for name in by_fold[0]}
    for fold, models in enumerate(by_fold):
        player = Player(models)
        for take in folds.takes(fold):
            outcomes = judge(take, list(player.play([take.recording])), models, DEFAULT_TOLERANCE_S)
            entries = [
                *(((x.start + x.end) / 2, results[x.gesture].found, x) for x, _ in outcomes.hits),
                *(((x.start + x.end) / 2, results[x.gesture].missed, x) for x in outcomes.misses),
                *((d.t, results[d.gesture].false_alarms, during) for d, during in outcomes.false_alarms),
            ]
            for t, kind, label in entries:
                if folds.at(np.array(t + offsets[take])) == fold:
                    kind.append(label)
    return results
