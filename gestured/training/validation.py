"""Cross-validation: playing each part of the takes to the daemon's recogniser, with verifiers that never saw it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gestured.evaluation.outcomes import judge
from gestured.evaluation.pairing import DEFAULT_TOLERANCE_S
from gestured.evaluation.run import Player
from gestured.model.model import Model
from gestured.motion.labels import Label, Take
from gestured.training.examples import Example
from gestured.training.folds import Folds

#: With fewer examples, a figure would say next to nothing.
FEWEST_EXAMPLES = 4
#: A model that finds fewer of its own examples than this is no judge of them.
_BELIEVED_RECALL = 0.7
_CONFUSED_SHARE = 0.25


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


def figures(validation: Validation, examples: Sequence[Example], recorded_s: float) -> dict[str, float]:
    """False alarms are counted in all of the takes, of which `other_minutes` lie outside the gesture's labels."""
    own_s = sum(max(example.label.end - example.label.start, example.duration) for example in examples)
    return {
        "recall": validation.recall,
        "false_alarms": len(validation.false_alarms),
        "false_alarms_per_hour": 3600 * len(validation.false_alarms) / recorded_s,
        "other_minutes": max(recorded_s - own_s, 0) / 60,
    }


def doubts(validation: Validation, examples: Sequence[Example]) -> list[str]:
    missed = set(map(id, validation.missed)) if validation.recall >= _BELIEVED_RECALL else set()
    return [
        f"{example} is not recognised by a model trained without it; is it mislabelled?"
        for example in examples
        if id(example.label) in missed
    ]


def confusions(gesture: str, validation: Validation, examples: Mapping[str, Sequence[Example]]) -> list[str]:
    taken = Counter(label.gesture for label in {id(x): x for x in validation.false_alarms if x}.values())
    return [
        f"confusable with {name}, {taken[name]} of whose {len(rivals)} examples fire it"
        for name, rivals in examples.items()
        if name != gesture and taken[name] >= _CONFUSED_SHARE * len(rivals)
    ]
