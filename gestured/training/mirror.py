"""Teaching the other arm by reflecting the takes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gestured.errors import InputError
from gestured.motion.body import ROW, SIDES
from gestured.motion.labels import Label, Take
from gestured.support.arrays import Floats, evenly

#: "right" also ends words that name no side, such as bright and upright.
_SIDE = re.compile(r"left|(?<![bfw])(?<!\bup)(?<!copy)right|(?<=[a-z])(?-i:Right)|(?<=_)right", re.IGNORECASE)
_DIRECTION = re.compile(r"azimuth|bearing|heading|yaw|(^|_)x(_|$)", re.IGNORECASE)
_MAGNITUDE = re.compile(r"size|width|length|distance|radius|height|speed|amount|elevation", re.IGNORECASE)
_BEFORE_INSTANT_S = 1.0
_STEPS = 12
#: The correlation above which a parameter follows the hands sideways, or two gestures' paths are alike.
_ALIKE = 0.7


def with_mirror_images(takes: Sequence[Take], names: Sequence[str]) -> tuple[list[Take], list[str]]:
    """The takes and their mirror images, and a note on each of the named gestures that gains none.

    `swipe_left` becomes `swipe_right`, and a θ such as azimuth changes sign.
    """
    paths: dict[str, list[tuple[Label, Floats]]] = defaultdict(list)
    for take in takes:
        for label in take.labels:
            paths[label.gesture].append((label, _path(take, label)))
    spelling = {name.lower(): name for name in paths}
    twins = {name: spelling.get(reflected_name(name).lower(), reflected_name(name)) for name in paths}
    _refuse_mix_ups(
        {name: np.mean([path for _, path in own], axis=0) for name, own in paths.items()}, twins, names
    )
    signed = {name: _signed_parameters(paths[name]) for name in paths if twins[name] in names}

    def reflect(label: Label) -> Label:
        theta = {key: -v if key in signed.get(label.gesture, ()) else v for key, v in label.theta.items()}
        return replace(label, gesture=twins[label.gesture], theta=theta)

    images = [
        Take(
            f"{take.name} mirrored", take.recording.mirrored(), tuple(map(reflect, take.labels)), take.subject
        )
        for take in takes
    ]
    lonely = [name for name in names if twins[name] not in paths]
    return [*takes, *images], [
        f"{n}: not mirrored, since its mirror image would be {twins[n]}" for n in lonely
    ]


def reflected_name(gesture: str) -> str:
    def other(side: re.Match[str]) -> str:
        word = "right" if side[0].lower() == "left" else "left"
        return word.upper() if side[0].isupper() else word.title() if side[0].istitle() else word

    return _SIDE.sub(other, gesture)


def _path(take: Take, label: Label) -> Floats:
    """Where the wrists go during a label, summed, from where they start: (_STEPS, 2), sideways and up."""
    start = label.start - _BEFORE_INSTANT_S if label.start == label.end else label.start
    points, path = take.recording.between(start, label.end).points, np.zeros((_STEPS, 2))
    for side in SIDES:
        wrist = points[:, ROW[f"{side}_wrist"], :2]
        if len(wrist := wrist[np.isfinite(wrist).all(axis=1)]):
            path += evenly(wrist, _STEPS) - wrist[0]
    return path


def _refuse_mix_ups(paths: dict[str, Floats], twins: dict[str, str], names: Sequence[str]) -> None:
    """A mirror image must not move as another gesture does, and against its own."""
    for name in names:
        for other in paths.keys() - {name, twins[name]} if twins[name] in paths else ():
            image, own, theirs = paths[name] * (-1, 1), paths[twins[name]], paths[other]
            opposed = (
                _correlation(image[:, 0], own[:, 0]) < -_ALIKE
                and np.ptp(image[:, 0]) > np.ptp(image[:, 1]) / 2
            )
            if opposed and min(_correlation(image[:, 0], theirs[:, 0]), _correlation(image, theirs)) > _ALIKE:
                raise InputError(
                    f"the mirror image of {name} moves like {other}, so the other arm would fire that. "
                    f"Give the two names that differ only in left and right, or train without mirroring"
                )


def _signed_parameters(paths: list[tuple[Label, Floats]]) -> set[str]:
    """Those that tell left from right, and so change sign in a mirror."""
    signed, shifts = set(), np.array([path[:, 0].mean() for _, path in paths])
    for name in paths[0][0].theta:
        values = np.array([label.theta.get(name, 0.0) for label, _ in paths])
        follows = abs(_correlation(values, shifts)) > _ALIKE
        if _DIRECTION.search(name) or (follows and values.min() < 0):
            signed.add(name)
        elif follows and not _MAGNITUDE.search(name):
            raise InputError(
                f"{name} of {paths[0][0].gesture} follows the hand sideways but is never negative, so a "
                "mirror may or may not change its sign. Add examples on the other side, or put azimuth in "
                "its name if it is a direction and distance if it is not"
            )
    return signed


def _correlation(a: Floats, b: Floats) -> float:
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    return float((a * b).sum() / max(np.sqrt((a * a).sum() * (b * b).sum()), 1e-30))
