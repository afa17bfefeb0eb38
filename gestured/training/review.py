"""Telling the user which takes look wrong, and which gestures look alike."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from gestured.arrays import Floats
from gestured.errors import InputError
from gestured.motion.body import Arm
from gestured.motion.feature_names import lacking_points
from gestured.training.design import Design, choose_design
from gestured.training.examples import Example
from gestured.training.threshold import Validation

_SHORTEST_S = 0.1
_SHORTEST_SHARE = 0.3  # of the gesture's usual length
_RARE_ARM = 0.05
_MOST_NAMED = 5
_CONFUSED_SHARE = 0.25
_LATE_S = 0.4
#: A model that finds fewer of its own examples than this is no judge of them.
_BELIEVED_RECALL = 0.7
_CLEARLY_MISSED = -3.0
_WILD_SD = 5.0


def sound_designs(gesture: str, examples: Sequence[Example], notes: list[str]) -> list[Design]:
    """A design for each arm that makes the gesture, the commonest first, without unusable takes."""
    usual_s = float(np.median([example.duration for example in examples]))
    moving = [example for example in examples if example.extents.any()]
    features = {arm: choose_design(gesture, arm, of_arm).features for arm, of_arm in _by_arm(moving).items()}
    faults = {example: _fault(example, features.get(example.arm, ()), usual_s) for example in examples}
    sound = [example for example in examples if not faults[example]]
    if not sound:
        raise InputError(f"no example of {gesture} can be used. {examples[0]}: {faults[examples[0]]}")
    by_arm = _by_arm(sound)
    commonest = len(next(iter(by_arm.values())))
    for arm in [arm for arm, of_arm in by_arm.items() if len(of_arm) < _RARE_ARM * commonest]:
        faults |= dict.fromkeys(by_arm.pop(arm), f"it uses the {arm} arm, which too few examples do")
    notes += _some(gesture, [f"left out {example}: {fault}" for example, fault in faults.items() if fault])
    return [choose_design(gesture, arm, of_arm) for arm, of_arm in by_arm.items()]


def doubts(design: Design, validation: Validation, errors: Floats, sd: Floats) -> list[str]:
    """Examples that a model trained without them does not believe."""
    believed = np.mean(validation.found) >= _BELIEVED_RECALL
    found = []
    for example, margin, error in zip(design.examples, validation.margins, errors, strict=True):
        if believed and margin < _CLEARLY_MISSED:
            found.append(f"{example} looks unlike the other examples; is it mislabelled?")
        elif (np.abs(error) > _WILD_SD * sd).any():
            found.append(f"{example} shows another θ than its label gives; is it mislabelled?")
    return _some(design.gesture, found)


def confusions(gesture: str, alike_t: Floats, examples: Mapping[str, Sequence[Example]]) -> list[str]:
    """`alike_t` are the moments of other movement that look like `gesture`."""
    moments, notes = np.sort(alike_t), []
    for name, rivals in examples.items():
        first, after = np.searchsorted(moments, [(rival.start, rival.end + _LATE_S) for rival in rivals]).T
        alike = int((after > first).sum())
        # One stray example among three or four says little.
        if name != gesture and alike >= max(_CONFUSED_SHARE * len(rivals), min(len(rivals), 2)):
            notes.append(f"confusable with {name}, {alike} of whose {len(rivals)} examples look just like it")
    return _some(gesture, notes)


def _by_arm(examples: Sequence[Example]) -> dict[Arm, list[Example]]:
    arms = Counter(example.arm for example in examples).most_common()
    return {arm: [example for example in examples if example.arm == arm] for arm, _ in arms}


def _fault(example: Example, features: tuple[str, ...], usual_s: float) -> str:
    """Why an example cannot be used, or nothing."""
    t = example.take.recording.t
    if example.label.start > t.max() + _SHORTEST_S or example.label.end < t.min() - _SHORTEST_S:
        return f"it lies outside the recording, which runs from {t.min():g} to {t.max():g} s"
    if not example.tracked.any():
        return "nobody is tracked"
    if lacking := lacking_points(features, example.tracked):
        return f"{lacking[0]} is not tracked"
    if not example.extents.any():
        return "nothing moves"
    if example.duration < max(_SHORTEST_S, _SHORTEST_SHARE * usual_s):
        return f"its movement is far too short, at {example.duration:.2f} s"
    return ""


def _some(gesture: str, notes: list[str]) -> list[str]:
    more = [f"and {len(notes) - _MOST_NAMED} more like these"] if len(notes) > _MOST_NAMED else []
    return [f"{gesture}: {note}" for note in notes[:_MOST_NAMED] + more]
