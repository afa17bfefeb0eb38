"""`replay:FILE` plays a recording, a video or a photograph, on the file's own clock."""

import sys
from collections.abc import Generator, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from gestured.capture.files.reading import stream_recording
from gestured.capture.source import Reading, Source, SourceSettings
from gestured.errors import InputError
from gestured.motion.body import Frame

#: Long enough that the end of one pass and the start of the next never join into a movement.
_LOOP_GAP_S = 1.0


class Settings(SourceSettings):
    #: Start again at the end, for ever, with the clock running on.
    loop: bool = False


class Replay(Source):
    live = False

    def __init__(self, path: Path, loop: bool) -> None:
        self._path, self._loop = path, loop
        self._skip = 0
        self._pieces = stream_recording(path)
        self._first = next(self._pieces)  # A missing or foreign file is refused before anybody waits for it.

    def read(self) -> Generator[Reading, None, None]:
        yield from islice(self._frames(), self._skip, None)

    def request(self, name: str, arguments: Mapping[str, Any]) -> None:
        """`resume`, before reading begins, skips that many `frames`."""
        frames = arguments.get("frames")
        if name != "resume" or not (isinstance(frames, int) and 0 <= frames <= sys.maxsize):
            super().request(name, arguments)
        self._skip = arguments["frames"]

    def _frames(self) -> Iterator[Frame]:
        last = self._first
        yield from last
        for last in self._pieces:
            yield from last
        offset_s = period_s = float(last.t[-1] - self._first.t[0]) + _LOOP_GAP_S
        while self._loop:
            for piece in stream_recording(self._path, say=lambda *_: None):  # The first pass has said it.
                yield from map(Frame, (piece.t + offset_s).tolist(), piece.points)
            offset_s += period_s


def open_source(target: str, settings: Settings) -> Source:
    if not target:
        raise InputError("say which recording to replay, as in replay:take.csv")
    return Replay(Path(target), settings.loop)
