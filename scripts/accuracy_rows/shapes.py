"""The shapes of the `hand` topic, from photographs and from a Leap Motion.

The limits in `gestured/motion/shapes.py` were chosen with every second file of each set in view. These rows
use the others.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gestured.motion.labels_file import TakeReader

from .bench import Bench, Row, json_lines, run
from .wording import share

_STILLS = {name: name for name in ("open", "fist", "index", "victory", "thumb_up", "thumb_down")}
_CLOSE_UPS = {
    **{"palm": "open", "stop": "open", "fist": "fist", "one": "index", "peace": "victory"},
    **{"like": "thumb_up", "dislike": "thumb_down", "ok": "pinch"},
}
_OTHER_CLOSE_UPS = ("call", "four", "rock", "three", "three2", "two_up", "two_up_inverted")
#: In this set, `one` is counted on the thumb.
_HELD = {"menu": "open", "two": "victory", "ok": "pinch", "one": "thumb_up"}

#: For each class of photograph, the shapes other than `none` that each gave.
Readings = Mapping[str, list[set[str]]]


def stills(bench: Bench) -> Iterator[Row]:
    read = _photographs(bench, "hand_stills")
    yield Row("`hand_stills`: six shapes, right", _right(read, _STILLS), target="97%")
    others = [bool(found) for name in read.keys() - _STILLS.keys() for found in read[name]]
    yield Row("`hand_stills`: four others, taken for a shape", share(others), target="at most 10%")


def close_ups(bench: Bench) -> Iterator[Row]:
    read = _photographs(bench, "hand_closeups")
    yield Row("`hand_closeups`: eight classes, right", _right(read, _CLOSE_UPS), target="95%")
    relaxed = [not found for found in read["no_gesture"]]
    yield Row("`hand_closeups`: relaxed hands, with no shape", share(relaxed), target="90%")
    others = [bool(found) for name in _OTHER_CLOSE_UPS for found in read[name]]
    yield Row("`hand_closeups`: seven others, taken for a shape", share(others))


def held(bench: Bench) -> Iterator[Row]:
    """A hold is steady if its shape is in force, unbroken, through the middle half of its label."""
    takes = bench.takes("shrec21")[1::2]
    changes, steady = _changes([take.name for take in takes]), []
    for take in takes:
        for label in (label for label in take.labels if label.gesture in _HELD):
            margin_s = (label.end - label.start) / 4
            before = [change for change in changes[take.name] if change["t"] < label.end - margin_s]
            last = before[-1] if before else {"shape": "none"}
            steady.append(last["shape"] == _HELD[label.gesture] and last["t"] < label.start + margin_s)
    yield Row("`shrec21`: held shapes that are right and unbroken", share(steady))


def _photographs(bench: Bench, data_set: str) -> Readings:
    by_class = defaultdict(list)
    for path in sorted(TakeReader(bench.data / data_set / "labels.csv").paths):
        by_class[Path(path).stem.rpartition("_")[0]].append(str(path))
    changes = _changes([path for paths in by_class.values() for path in paths[1::2]])
    return {
        name: [{change["shape"] for change in changes[path]} - {"none"} for path in paths[1::2]]
        for name, paths in by_class.items()
    }


def _changes(files: Sequence[str]) -> Mapping[str, list[dict[str, Any]]]:
    changes = defaultdict(list)
    for change in json_lines(run("detect", *files, "--topic", "hand")):
        changes[change["file"]].append(change)
    return changes


def _right(read: Readings, shapes: Mapping[str, str]) -> str:
    """Right means that shape and no other, from either hand, at any time."""
    return share([found == {shape} for name, shape in shapes.items() for found in read[name]])
