"""Sorting a gesture's examples into one learning task for each arm, without those that cannot be used."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gestured.errors import InputError
from gestured.hmm.chain import Chain
from gestured.motion.body import Arm
from gestured.motion.feature_names import lacking_points
from gestured.motion.features import RATE_HZ
from gestured.motion.strokes import MARGIN_S
from gestured.training.examples import Example
from gestured.training.feature_sets import FeatureSet, choose_features

LONGEST_GESTURE_S = 13
_SHORTEST_S = 0.1
_SHORTEST_SHARE = 0.3  # of the gesture's usual length
_RARE_ARM = 0.05
_FEWEST_ROWS = 6.0
_COMPARED = 32
#: A hand that only moves its fingers still sways, as if it made a stroke of this many palm sizes.
_LEAST_PALMS = 2.0


class GivenChain(NamedTuple):
    """A chain that was fitted elsewhere, to every `stride`-th row of these features."""

    arm: Arm
    features: tuple[str, ...]
    stride: int
    chain: Chain


@dataclass(frozen=True, eq=False)
class Task:
    """What one variant learns from."""

    gesture: str
    arm: Arm
    examples: tuple[Example, ...]
    features: FeatureSet
    #: The gesture's other performances, which are neither examples nor other movement.
    ignored: tuple[Example, ...]
    given: GivenChain | None = None

    @cached_property
    def stroke_rows(self) -> float:
        """The length of a typical stroke."""
        return max(float(np.median([example.duration for example in self.examples])) * RATE_HZ, _FEWEST_ROWS)

    @cached_property
    def size(self) -> float:
        """How far a typical stroke ranges, in the source's units."""
        return float(np.median([max(e.extents.max(), _LEAST_PALMS * e.palm) for e in self.examples]))

    @cached_property
    def spread(self) -> float:
        """How far apart the wrists' paths are in two of the less alike examples, as a share of `size`."""
        paths = np.array([example.path for example in self.examples[:_COMPARED]])
        apart = np.linalg.norm(paths[:, None] - paths, axis=-1).max(axis=-1)
        return float(np.percentile(np.sqrt(np.mean(apart**2, axis=-1)), 75)) / self.size

    @property
    def is_of_fingers(self) -> bool:
        """Whether a wrong finger spoils it, rather than a wrong path."""
        return self.examples[0].shape or self.size <= _LEAST_PALMS * max(e.palm for e in self.examples)

    def __str__(self) -> str:
        arm, count = "both arms" if self.arm == "both" else f"{self.arm} arm", len(self.examples)
        return f"{self.gesture} ({arm}, {count} example{'s' * (count != 1)})"


def typical_examples(tasks: Sequence[Task]) -> float:
    """How many examples the median task has."""
    return float(np.median([len(task.examples) for task in tasks]))


def split_tasks(
    gesture: str, examples: Sequence[Example], given: GivenChain | None = None
) -> tuple[list[Task], list[str]]:
    """The tasks, the commonest arm first, and why each example that is left out is."""
    usual_s = float(np.median([example.duration for example in examples]))
    moving_s = float(np.median([np.ptp(example.outlined) for example in examples])) - 2 * MARGIN_S
    if moving_s > LONGEST_GESTURE_S:
        raise InputError(
            f"{examples[0]}: {gesture} lasts {moving_s:.1f} s, and the limit is {LONGEST_GESTURE_S} s; "
            "give each performance a row with its own start and end"
        )
    moving = _by_arm([example for example in examples if example.extents.any() or example.palm])
    needed = {arm: choose_features(arm, own).chain for arm, own in moving.items()}
    faults = {example: _fault(example, needed.get(example.arm, ()), usual_s) for example in examples}
    by_arm = _by_arm([example for example in examples if not faults[example]])
    if not by_arm:
        raise InputError(f"no example of {gesture} can be used. {examples[0]}: {faults[examples[0]]}")
    commonest = max(map(len, by_arm.values()))
    for arm in [arm for arm, own in by_arm.items() if len(own) < _RARE_ARM * commonest]:
        faults |= dict.fromkeys(by_arm.pop(arm), f"it uses the {arm} arm, which too few examples do")
    tasks = []
    for arm, own in by_arm.items():
        ignored = tuple(example for example in examples if faults[example] or example.arm != arm)
        features, its = choose_features(arm, own), given if given and given.arm == arm else None
        features = features._replace(chain=its.features) if its else features
        tasks.append(Task(gesture, arm, tuple(own), features, ignored, its))
    if given and given.arm not in by_arm:
        raise InputError(
            f"the chain of {gesture} is for arm={given.arm!r}, but its examples use {next(iter(by_arm))!r}"
        )
    return tasks, [f"left out {example}: {fault}" for example, fault in faults.items() if fault]


def _by_arm(examples: Sequence[Example]) -> dict[Arm, list[Example]]:
    arms = Counter(example.arm for example in examples).most_common()
    return {arm: [example for example in examples if example.arm == arm] for arm, _ in arms}


def _fault(example: Example, features: tuple[str, ...], usual_s: float) -> str:
    """Why an example cannot be used, or nothing."""
    t = example.take.recording.t
    if example.label.start > t[-1] + _SHORTEST_S or example.label.end < t[0] - _SHORTEST_S:
        return f"it lies outside the recording, which runs from {t[0]:g} to {t[-1]:g} s"
    if not example.tracked.any():
        return "nobody is tracked"
    if lacking := lacking_points(features, example.tracked):
        return f"{lacking[0]} is not tracked"
    if not (example.extents.any() or example.palm):
        return "nothing moves"
    if not features:
        return "no hand is tracked; check start and end"
    if example.duration < max(_SHORTEST_S, _SHORTEST_SHARE * usual_s):
        return f"its movement is far too short, at {example.duration:.2f} s"
    return ""
