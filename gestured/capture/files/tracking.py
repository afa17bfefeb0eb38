"""Tracking one video or photograph as `webcam:` does with its default settings."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from gestured.capture.recorder import in_order
from gestured.capture.sources import webcam
from gestured.motion.body import Frame
from gestured.motion.recording import Recording
from gestured.motion.recording_file import as_written


def track(path: Path, report: Callable[[float], None] | None = None) -> Iterator[Recording]:
    """The frames that `gestured record` would write, one to a piece. `report` is told the fraction done."""
    source = webcam.open_source(str(path), webcam.Settings())
    with closing(source.read()) as readings:
        for frame in in_order(reading for reading in readings if isinstance(reading, Frame)):
            if report:
                report(source.fraction_read)
            yield as_written(Recording.of([frame]))
