"""Short performances that show a visitor how each gesture goes."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from gestured.errors import InputError
from gestured.motion.body import Side
from gestured.motion.labels import Take
from gestured.motion.labels_file import TakeReader
from gestured.motion.named_points import named_points
from gestured.motion.recording import Recording
from gestured.motion.recording_file import read_recording
from gestured.simulation.demonstrations import demonstration, pinching

_BEFORE_S, _AFTER_S = 0.5, 0.8


class Figure(NamedTuple):
    """Frames as in `frame` messages. The gesture itself runs from `start` to `end`."""

    frames: list[dict[str, object]]
    start: float
    end: float
    #: The hand to show close up, in place of the body.
    hand: Side | None = None


def taught_figure(labels: Path) -> Figure | None:
    """The first take of a lesson."""
    try:
        take = next((take for take in TakeReader(labels).takes(read_recording) if take.labels), None)
    except InputError:
        return None
    return _figure(take) if take else None


@cache
def simulated_figure(gesture: str) -> Figure:
    return _figure(demonstration(gesture))


@cache
def pinch_figure() -> Figure:
    return _figure(pinching())._replace(hand="right")


def _figure(take: Take) -> Figure:
    label = take.labels[0]
    shown = take.recording.between(label.start - _BEFORE_S, label.end + _AFTER_S)
    frames = Recording(shown.t, shown.points.round(3))
    return Figure([{"t": frame.t, "points": named_points(frame)} for frame in frames], label.start, label.end)
