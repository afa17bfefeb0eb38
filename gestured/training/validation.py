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

    found: int = 0
    missed: list[Label] = field(default_factory=list)
    false_alarms: int = 0

    @property
    def recall(self) -> float:
        return self.found / max(self.found + len(self.missed), 1)


def cross_validate(
    by_fold: Sequence[Mapping[str, Model]], folds: Folds, offsets: Mapping[Take, float]
) -> dict[str, Validation]:
    def fold_of(take: Take, t: float) -> int:
        return int(folds.at(np.array(t + offsets[take])))

    results = {name: Validation() for name in by_fold[0]}
    for fold, models in enumerate(by_fold):
        player = Player(models)
        for take in folds.takes(fold):
            outcomes = judge(take, list(player.play([take.recording])), models, DEFAULT_TOLERANCE_S)
            for label, _ in outcomes.hits:
                results[label.gesture].found += fold == fold_of(take, (label.start + label.end) / 2)
            for label in outcomes.misses:
                if fold == fold_of(take, (label.start + label.end) / 2):
                    results[label.gesture].missed.append(label)
            for detection, _ in outcomes.false_alarms:
                results[detection.gesture].false_alarms += fold == fold_of(take, detection.t)
    return results
