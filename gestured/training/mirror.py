"""Teaching the other arm by reflecting the takes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gestured.motion.body import ROW, SIDES
from gestured.motion.labels import Label, Take

_OTHER_SIDE = {
    "left": "right",
    "right": "left",
    "Left": "Right",
    "Right": "Left",
    "LEFT": "RIGHT",
    "RIGHT": "LEFT",
}
_SIDE = re.compile(rf"(?<![A-Za-z])({'|'.join(_OTHER_SIDE)})(?![a-z])")
_BEFORE_INSTANT_S = 1.0
_SIDEWAYS = 0.7  # The correlation with the hands' x above which a parameter is a sideways quantity.


def mirrored(takes: Sequence[Take]) -> list[Take]:
    """Each take in a mirror. `swipe_left` becomes `swipe_right`, and a θ such as azimuth changes sign."""
    sideways = _sideways_parameters(takes)

    def reflect(label: Label) -> Label:
        theta = {name: -v if (label.gesture, name) in sideways else v for name, v in label.theta.items()}
        return replace(label, gesture=reflected_name(label.gesture), theta=theta)

    return [
        Take(
            f"{take.name} mirrored", take.recording.mirrored(), tuple(map(reflect, take.labels)), take.subject
        )
        for take in takes
    ]


def reflected_name(gesture: str) -> str:
    return _SIDE.sub(lambda side: _OTHER_SIDE[side[0]], gesture)


def _sideways_parameters(takes: Sequence[Take]) -> set[tuple[str, str]]:
    """Those that take both signs and follow the hands' movement to the right or left."""
    pairs: dict[tuple[str, str], list[tuple[float, float]]] = {}
    wrists = [ROW[f"{side}_wrist"] for side in SIDES]
    for take in takes:
        for label in take.labels:
            start = label.start - _BEFORE_INSTANT_S if label.start == label.end else label.start
            x = take.recording.between(start, label.end).points[:, wrists, 0]
            shift = float(np.nansum(x - x[:1])) / max(len(x), 1)
            for name, value in label.theta.items():
                pairs.setdefault((label.gesture, name), []).append((value, shift))
    return {key for key, found in pairs.items() if _follows(*np.array(found).T)}


def _follows(values: np.ndarray, shifts: np.ndarray) -> bool:
    signed = values.min() < 0 < values.max()
    return bool(signed and shifts.std() > 0 and abs(np.corrcoef(values, shifts)[0, 1]) > _SIDEWAYS)
