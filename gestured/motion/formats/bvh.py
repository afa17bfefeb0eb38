"""BVH: a tree of joints, and then a line of their channels for each frame.

The packages for it read a file whole, and either refuse joints that have position channels, as Blender writes
them, or never return from a file that is cut short.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from gestured.motion.checks.clock import MAX_RATE_HZ, MIN_RATE_HZ
from gestured.motion.checks.diagnosis import SourceTraits
from gestured.motion.formats.block import BLOCK_LINES, MAX_COORDINATE, Block
from gestured.motion.formats.mapping import FileMapping
from gestured.motion.formats.point_names import find_points
from gestured.motion.formats.table import Lines, explaining_read_errors
from gestured.motion.recording import Recording
from gestured.support.arrays import Floats

MAX_JOINTS = 2000

_CHANNELS = tuple(f"{axis}{kind}" for kind in ("position", "rotation") for axis in "xyz")
_TRAITS = SourceTraits(unit_m=None, in_studio=True)


@dataclass
class _Joint:
    name: str
    parent: int
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    #: For each channel in order, its column and its place in `_CHANNELS`.
    channels: list[tuple[int, int]] = field(default_factory=list)


def read_blocks(path: Path, mapping: FileMapping) -> Iterator[Block]:
    with explaining_read_errors(path), path.open(encoding="utf-8-sig") as file:
        parser = _Parser(path, file)
        joints, step_s = parser.heading()
        offered = _offered(joints)
        names = find_points(path, [joints[index].name for index in offered], mapping)
        done, width = 0, sum(len(joint.channels) for joint in joints)
        while rows := list(islice(parser.frames(width), BLOCK_LINES)):
            positions = _positions(joints, parser.channels(rows), [offered[used] for used in names.used])
            t = np.arange(done, done + len(rows), dtype=np.float64) * step_s
            done += len(rows)
            lines = np.array([line for line, _ in rows])
            yield Block(Recording(t, names.gather(positions)), lines, parser.fraction_read, _TRAITS)


def _offered(joints: list[_Joint]) -> list[int]:
    """The joints that may be our points: all but a thumb that sits on the wrist, whose end site is used."""
    return [
        index
        for index, joint in enumerate(joints)
        if "thumb" not in joint.name.lower() or joint.offset.any() or len(joint.channels) > 3
    ]


def _positions(joints: list[_Joint], channels: Floats, wanted: Sequence[int]) -> Floats:
    """Forward kinematics, for the wanted joints and their ancestors alone: (frames, len(wanted), 3)."""
    needed = set(wanted)
    for index in reversed(range(len(joints))):
        if index in needed:
            needed.add(joints[index].parent)
    frames = len(channels)
    places, turns = {-1: np.zeros((frames, 3))}, {-1: np.tile(np.eye(3), (frames, 1, 1))}
    for index in sorted(needed - {-1}):
        joint = joints[index]
        offset, turn = np.tile(joint.offset, (frames, 1)), turns[joint.parent].copy()
        for column, kind in joint.channels:
            if kind < 3:
                offset[:, kind] = channels[:, column]
                continue
            # Turning about one of its own axes mixes the other two columns of a rotation.
            angle = np.radians(channels[:, [column]])
            after, before = (kind + 1) % 3, (kind + 2) % 3
            u, v, cos, sin = turn[..., after], turn[..., before], np.cos(angle), np.sin(angle)
            turn[..., after], turn[..., before] = cos * u + sin * v, cos * v - sin * u
        places[index] = places[joint.parent] + np.einsum("fij,fj->fi", turns[joint.parent], offset)
        turns[index] = turn
    return np.array([places[index] for index in wanted]).reshape(-1, frames, 3).transpose(1, 0, 2)


class _Parser(Lines):
    def __init__(self, path: Path, file: TextIO) -> None:
        super().__init__(path, file)
        self._joints: list[_Joint] = []
        self._open = [-1]
        self._columns = 0

    def heading(self) -> tuple[list[_Joint], float]:
        """The joints, parents first, and the seconds from one frame to the next."""
        for text in islice(self.lines, 20 * MAX_JOINTS):
            keyword, *rest = text.replace("{", " ").replace(":", ": ", "time" in text.lower()).split() or [""]
            if keyword.lower() == "frame" and rest and rest[0].lower().startswith("time") and self._joints:
                (step_s,) = self._numbers(rest[-1:], 1)
                return self._joints, self._exact(step_s)
            self._take(keyword.upper(), rest)
        raise self.error(
            max(self.line, 1), "a BVH file has a HIERARCHY of joints, then MOTION and a Frame Time"
        )

    def frames(self, width: int) -> Iterator[tuple[int, str]]:
        """Each frame's line number and text. A last one that was cut short is left out."""
        for text in self.lines:
            if (count := len(text.split())) == width:
                yield self.line, text
            elif count and (text.endswith("\n") or count > width):
                raise self.error(self.line, f"{count} numbers, where the joints have {width} channels")

    def channels(self, rows: list[tuple[int, str]]) -> Floats:
        try:
            values = np.loadtxt([text.replace(",", ".") for _, text in rows], comments=None, ndmin=2)
            if not (np.abs(values) > MAX_COORDINATE).any():
                return values
        except ValueError:
            pass
        return np.array([self._numbers(text.split(), None, line) for line, text in rows])

    def _take(self, keyword: str, rest: list[str]) -> None:
        if keyword in ("ROOT", "JOINT", "END"):
            if len(self._joints) == MAX_JOINTS:
                raise self.error(self.line, f"over the limit of {MAX_JOINTS:,} joints")
            if (keyword == "ROOT") != (len(self._open) == 1):
                raise self.error(self.line, "the braces before this joint do not match")
            parent = self._open[-1]
            name = f"{self._joints[parent].name}_end" if keyword == "END" else " ".join(rest)
            self._open.append(len(self._joints))
            self._joints.append(_Joint(name, parent))
        elif keyword in ("OFFSET", "CHANNELS", "}") and len(self._open) == 1:
            raise self.error(self.line, f"{keyword} belongs to no joint; the braces do not match")
        elif keyword == "OFFSET":
            self._joints[self._open[-1]].offset = np.array(self._numbers(rest, 3))
        elif keyword == "CHANNELS":
            self._joints[self._open[-1]].channels = [self._channel(name) for name in rest[1:]]
        elif keyword == "}":
            self._open.pop()
        elif keyword == "MOTION" and len(self._open) > 1:
            raise self.error(self.line, "a joint's brace is still open")

    def _channel(self, name: str) -> tuple[int, int]:
        if name.lower() not in _CHANNELS:
            raise self.error(self.line, f"unknown channel {name[:40]!r}; export positions and rotations only")
        self._columns += 1
        return self._columns - 1, _CHANNELS.index(name.lower())

    def _numbers(self, words: list[str], count: int | None, line: int | None = None) -> list[float]:
        if count and len(words) != count:
            raise self.error(self.line, f"{len(words)} numbers, where {count} are needed")
        numbers = []
        for word in words:
            try:
                numbers.append(float(word.replace(",", ".")))
            except ValueError:
                numbers.append(math.inf)
            if abs(numbers[-1]) > MAX_COORDINATE:
                raise self.error(line or self.line, f"{word[:40]!r} is not a number in range")
        return numbers

    def _exact(self, step_s: float) -> float:
        """Snap the step to a whole rate. Files round 1/120 s to 0.008333, which is 0.14 s out in an hour."""
        if not 1 / MAX_RATE_HZ <= step_s <= 1 / MIN_RATE_HZ:
            raise self.error(self.line, f"the Frame Time is {step_s:g}; give the seconds between two frames")
        whole = 1 / round(1 / step_s)
        return whole if abs(whole / step_s - 1) < 5e-4 else step_s
