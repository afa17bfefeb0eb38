"""Finding our points among the markers, joints or landmarks of a file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from gestured.errors import InputError
from gestured.motion.body import BODY_POINTS, POINTS, ROW, SIDES
from gestured.motion.formats import vocabulary
from gestured.motion.formats.mapping import FileMapping, mapping_path
from gestured.support.arrays import Floats

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_SIDE_WORDS = {"l", "r", *SIDES}
_LONGEST_PREFIX = 6

#: For each of our points, the positions of the names whose middle it is.
Sources = dict[str, list[int]]


class PointNames:
    """`used` has the positions of the names that are needed, and `gather` makes our points from those."""

    def __init__(
        self, path: Path, names: Sequence[str], mapping: FileMapping, spelt: Sequence[str] = ()
    ) -> None:
        """`spelt` are the names as the file has them, if they have been changed."""
        found, self.side_is_assumed = _usual(path, tuple(names), mapping.prefix)
        sources = {
            point: positions
            for point, positions in (found | _mapped(path, spelt or names, mapping)).items()
            if positions
        }
        self.used = sorted({position for positions in sources.values() for position in positions})
        self._sources = {ROW[point]: [self.used.index(at) for at in each] for point, each in sources.items()}

    def gather(self, values: Floats) -> Floats:
        """From (frames, len(used), 3). Zeros mean that a marker was lost."""
        rows = POINTS if max(self._sources, default=0) >= len(BODY_POINTS) else BODY_POINTS
        is_lost = ~np.isfinite(values[..., :2]).all(axis=-1) | ~np.nan_to_num(values).any(axis=-1)
        if np.isfinite(values[..., 2]).any():
            is_lost |= ~np.isfinite(values[..., 2])
        values = np.where(np.expand_dims(is_lost, -1), np.nan, values)
        points = np.full((len(values), len(rows), 3), np.nan)
        for row, positions in self._sources.items():
            points[:, row] = values[:, positions].mean(axis=1)
        return points


def find_points(
    path: Path, names: Sequence[str], mapping: FileMapping, spelt: Sequence[str] = ()
) -> PointNames:
    """Refuses a file in which no wrist is found, unless a mapping says what there is."""
    if not mapping.points and not has_wrist(_usual(path, tuple(names), mapping.prefix)[0]):
        listed = ", ".join(repr(name[:30]) for name in (spelt or names)[:12]) + ", ..." * (len(names) > 12)
        raise InputError(
            f"{path}: no wrist was found among its {len(names)} points ({listed}); name them in "
            f'{mapping_path(path).name}, as in points.right_wrist = "RW1" or ["RW1", "RW2"]'
        )
    return PointNames(path, names, mapping, spelt)


def has_wrist(points: Iterable[str]) -> bool:
    return any(point.endswith("wrist") for point in points)


def words(name: str) -> list[str]:
    """`mixamorig:LeftHandIndex01` has mixamorig, left, hand, index and 1."""
    return [word.lstrip("0") or "0" if word.isdigit() else word.lower() for word in _WORD.findall(name)]


def _mapped(path: Path, names: Sequence[str], mapping: FileMapping) -> Sources:
    if not mapping.points:
        return {}
    spellings = [(name, name.rpartition(":")[2]) for name in names]
    positions = {
        "".join(words(each[n])): at for n in (1, 0) for at, each in reversed(list(enumerate(spellings)))
    }
    sources: Sources = {}
    for point, given in mapping.points.items():
        sources[point] = []
        for name in [given] if isinstance(given, str) else given:
            if (key := "".join(words(name))) not in positions:
                raise InputError(f"{path} has no point {name[:40]!r}, which its mapping gives for {point}")
            sources[point].append(positions[key])
    return sources


@lru_cache(maxsize=8)
def _usual(path: Path, names: tuple[str, ...], prefix: str | None) -> tuple[Sources, bool]:
    """Our points by their usual names, under the prefix that finds most, and whether a side was assumed."""
    by_prefix: dict[str, dict[str, int]] = defaultdict(dict)
    for position, parts in enumerate(map(words, names)):
        for cut in range(min(len(parts), _LONGEST_PREFIX)):
            if (key := "".join(parts[cut:])) in _known():
                by_prefix["".join(parts[:cut])].setdefault(key, position)
            if parts[cut] in _SIDE_WORDS:
                break
    if prefix is not None:
        by_prefix = {prefix: by_prefix["".join(words(prefix))]}
    found = {start: _points(keys) for start, keys in by_prefix.items()}
    ranked = sorted(found, key=lambda start: (-len(found[start][0]), len(start)))
    people = [start for start in ranked if has_wrist(found[start][0])]
    if len(people) > 1 and people[0] and len(found[people[1]][0]) == len(found[people[0]][0]):
        raise InputError(
            f"{path} has the same points under {people[0]!r} and {people[1]!r}; choose one in "
            f'{mapping_path(path).name}, as in prefix = "{people[0]}"'
        )
    return found[(people or ranked)[0]] if found else ({}, False)


def _points(keys: dict[str, int]) -> tuple[Sources, bool]:
    def first(choices: str, forms: Sequence[str]) -> list[int]:
        for choice in choices.split():
            for form in forms:
                if all(form.format(part) in keys for part in choice.split("+")):
                    return [keys[form.format(part)] for part in choice.split("+")]
        return []

    def limb(side: str, forms: Sequence[str]) -> Sources:
        has_elbow = first(vocabulary.ANATOMY["elbow"], forms)
        is_skeleton = not has_elbow and first(vocabulary.BONES["elbow"], forms)
        joints = (vocabulary.BONES if is_skeleton else vocabulary.ANATOMY) | vocabulary.HAND
        return {
            f"{side}_{joint}": found for joint, choices in joints.items() if (found := first(choices, forms))
        }

    sided = {point: found for side in SIDES for point, found in limb(side, _forms(side)).items()}
    sources = sided if has_wrist(sided) else sided | limb("right", ["{}"])
    head = {"head": found} if (found := first(vocabulary.HEAD, ["{}"])) else {}
    return sources | head, sources != sided


def _forms(side: str) -> list[str]:
    return [f"{side}{{}}", f"{side[0]}{{}}", f"{{}}{side}", f"{{}}{side[0]}"]


@cache
def _known() -> frozenset[str]:
    tables = (vocabulary.ANATOMY, vocabulary.BONES, vocabulary.HAND)
    choices = " ".join([vocabulary.HEAD, *(each for table in tables for each in table.values())])
    forms = ["{}", *_forms("left"), *_forms("right")]
    return frozenset(form.format(part) for part in re.split(r"[ +]", choices) for form in forms)
