"""Cross-validation: playing each part of the takes to the daemon's recogniser, with verifiers that never saw it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.evaluation.outcomes import judge
from gestured.evaluation.pairing import DEFAULT_TOLERANCE_S
from gestured.evaluation.run import Player
from gestured.model.model import Model
from gestured.motion.labels import Label, Take
from gestured.training.examples import Example

#: With fewer examples, a figure would say next to nothing.
FEWEST_EXAMPLES = 4
#: A model that finds fewer of its own examples than this is no judge of them.
_BELIEVED_RECALL = 0.7
_CONFUSED_SHARE = 0.25


class Folds:
    """Deals time on the dataset's clock into folds.

    It deals whole people if every gesture then has examples in two folds. Otherwise it deals each gesture's
    examples in turn, each with the time around it.
    """

    def __init__(self, examples: Sequence[Example], offsets: Mapping[Take, float], count: int) -> None:
        subjects = dict.fromkeys(take.subject for take in [*(e.take for e in examples), *offsets])
        person = {subject: index % count for index, subject in enumerate(subjects)}
        spread = Counter(gesture for gesture, _ in {(e.label.gesture, person[e.take.subject]) for e in examples})
        self.by_person = min(spread.values()) > 1
        if self.by_person:
            self._edges = np.array([offset + take.recording.t[0] - 0.5 for take, offset in offsets.items()])[1:]
            self._folds = np.array([person[take.subject] for take in offsets])
            return
        ordered = sorted(examples, key=lambda e: offsets[e.take] + e.end)
        ends = np.array([offsets[e.take] + e.end for e in ordered])
        turns: dict[str, list[Example]] = defaultdict(list)
        folds = []
        for example in ordered:
            folds.append(len(turns[example.label.gesture]) % count)
            turns[example.label.gesture].append(example)
        starts = np.array([offsets[e.take] + e.start for e in ordered])
        self._edges, self._folds = np.sort((ends[:-1] + starts[1:]) / 2), np.array(folds)

    def at(self, t: Floats) -> Ints:
        """The fold of each moment, or −1 for NaN."""
        return np.where(np.isnan(t), -1, self._folds[np.searchsorted(self._edges, t)])


@dataclass
class Validation:
    """How one gesture did."""

    found: list[Label] = field(default_factory=list)
    missed: list[Label] = field(default_factory=list)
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
        for take, offset in offsets.items():

            def is_held_out(t: float, offset: float = offset, fold: int = fold) -> bool:
                return bool(folds.at(np.array(t + offset)) == fold)

            if fold not in folds.at(take.recording.t + offset):
                continue
            outcomes = judge(take, list(player.play([take.recording])), models, DEFAULT_TOLERANCE_S)
            for label, _ in outcomes.hits:
                results[label.gesture].found += [label] * is_held_out((label.start + label.end) / 2)
            for label in outcomes.misses:
                results[label.gesture].missed += [label] * is_held_out((label.start + label.end) / 2)
            for detection, during in outcomes.false_alarms:
                results[detection.gesture].false_alarms += [during] * is_held_out(detection.t)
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
