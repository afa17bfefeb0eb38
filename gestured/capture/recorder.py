"""Writes a source's frames to a recording."""

import logging
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gestured.capture.source import DeviceState, Reading, SourceSettings, open_source
from gestured.errors import InputError
from gestured.motion.body import Frame
from gestured.motion.recording_file import MAX_FRAMES, RecordingWriter
from gestured.support.reporting import Report, unreported

log = logging.getLogger(__name__)

# Recognition treats a gap this long as a fresh start.
_GAP_S = 1.0
# A file keeps microseconds, and its times must rise.
_SHORTEST_STEP_S = 1e-5


class Recorded(NamedTuple):
    frames: int
    #: How many of the frames have a point in them.
    tracked: int
    duration_s: float


def record(
    source: str,
    out: Path | str,
    *,
    duration_s: float | None = None,
    settings: SourceSettings | None = None,
    overwrite: bool = False,
    patience_s: float = 10.0,
    report: Report = unreported,
) -> Recorded:
    """Record until the source ends, `duration_s` has passed on its clock, or Ctrl-C, which keeps the file.

    A file is read as fast as it can be. A device is given `patience_s` to appear, and after that is waited
    for whenever it is lost.
    """
    if duration_s is not None and not duration_s > 0:
        raise InputError(f"the duration must be above 0 seconds, not {duration_s}")
    if Path(source.partition(":")[2]).resolve() == Path(out).resolve():
        raise InputError(f"{out} is being read as the source; record to another file")
    limit_s = duration_s or math.inf
    opened = open_source(source, settings)
    first_t, elapsed_s, tracked = math.nan, 0.0, 0
    with (
        RecordingWriter(out, overwrite=overwrite) as writer,
        closing(opened.read()) as readings,
        suppress(KeyboardInterrupt),
    ):
        for frame in in_order(_frames(readings, patience_s, limit_s)):
            first_t = first_t if writer.frames else frame.t
            if frame.t - first_t > limit_s:
                break
            writer.write(frame)
            elapsed_s = frame.t - first_t
            tracked += bool(np.isfinite(frame.points).any())
            report(f"{elapsed_s:.1f} s", elapsed_s / limit_s)
            # The simulator never ends, and would soon fill the disk.
            if writer.frames == MAX_FRAMES and duration_s is None and not opened.live:
                log.warning("stopped at %d frames; give a duration to record more", MAX_FRAMES)
                break
    if not writer.frames:
        raise InputError(f"{source} gave no frames, so {out} was not written")
    return Recorded(writer.frames, tracked, elapsed_s)


def _frames(readings: Iterable[Reading], patience_s: float, limit_s: float) -> Iterator[Frame]:
    """The frames, until a lost device has used up its time. Each change in its state is logged."""
    deadline = time.monotonic() + patience_s
    started, known = False, DeviceState("ok")
    for reading in readings:
        if isinstance(reading, Frame):
            if not started:
                started, deadline = True, time.monotonic() + limit_s
            yield reading
        elif isinstance(reading, DeviceState):
            if reading.state != "ok" and reading != known:
                log.warning("%s", reading.detail)
            known = reading
            if reading.state == "lost" and time.monotonic() > deadline:
                if started:
                    return
                raise InputError(f"nothing to record: {reading.detail}")


def in_order(frames: Iterable[Frame]) -> Iterator[Frame]:
    """A clock that is set back, as when a remote tracker restarts, becomes a gap."""
    offset_s, last_t = 0.0, -math.inf
    for frame in frames:
        if frame.t + offset_s < last_t - _GAP_S:
            offset_s = last_t + _GAP_S - frame.t
        if frame.t + offset_s >= last_t + _SHORTEST_STEP_S:
            last_t = frame.t + offset_s
            yield frame._replace(t=last_t)
