"""Recordings and takes from any kind of file. The tracker is imported only when there is footage."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from gestured.capture.camera.pictures.suffixes import is_footage
from gestured.errors import InputError
from gestured.motion import recording_file
from gestured.motion.body import with_every_row
from gestured.motion.checks.pitch import PitchSurvey
from gestured.motion.formats.mapping import FOLDER_MAPPING, mapping_path
from gestured.motion.labels import Take
from gestured.motion.labels_file import TakeReader
from gestured.motion.recording import Recording
from gestured.support.reporting import Report, unreported

log = logging.getLogger(__name__)


def read_recording(path: Path | str) -> Recording:
    """The frames of a table or an export, or those tracked in a video or a photograph."""
    files = RecordingFiles([path])
    recording = files.read(path)
    files.warn_of_pitch()
    return recording


def read_takes(*labels_paths: Path | str, report: Report = unreported) -> list[Take]:
    """One take for each recording, video or photograph that the labels mention."""
    reader = TakeReader(*labels_paths)
    files = RecordingFiles(reader.paths, report)
    takes = list(reader.takes(files.read))
    files.warn_of_pitch()
    return takes


def stream_recording(
    path: Path | str,
    report: Callable[[float], None] | None = None,
    say: recording_file.Say = recording_file.warn,
) -> Iterator[Recording]:
    """Any such file in consecutive pieces, telling `report` the fraction that is read."""
    if not is_footage(Path(path)):
        return recording_file.stream_recording(path, report, say)
    from gestured.capture.files.footage import stream_footage

    return stream_footage(Path(path), report)


class RecordingFiles:
    """The files of one command. Footage is tracked at once, and any other is read when its turn comes.

    A file that cannot be tracked raises in its turn too, where the caller knows which row named it.
    """

    def __init__(self, paths: Iterable[Path | str], report: Report = unreported) -> None:
        self._survey = PitchSurvey()
        self._remarks: dict[str, set[Path]] = defaultdict(set)
        self._tracked: dict[Path, Recording | InputError] = {}
        if footage := [path for path in dict.fromkeys(map(Path, paths)) if is_footage(path)]:
            from gestured.capture.files.footage import read_footage

            self._tracked = read_footage(footage, report)

    def read(self, path: Path | str) -> Recording:
        pieces = self._footage(path) or [recording_file.read_recording(path, self._say)]
        (recording,) = self._survey.watch(str(path), pieces)
        return recording

    def stream(self, path: Path | str, report: Callable[[float], None] | None = None) -> Iterator[Recording]:
        return self._survey.watch(str(path), self._footage(path) or stream_recording(path, report, self._say))

    def warn_of_pitch(self) -> None:
        """Say so if the files read so far come from a camera that looks up or down, or shared a remark."""
        for remark, paths in self._remarks.items():
            if len(paths) > 1:
                log.warning("in %d files altogether, %s", len(paths), remark.partition(". If so")[0])
        self._survey.warn()

    def _say(self, path: Path, remark: str) -> None:
        """Files from one tracker draw the same remark, which is made once."""
        paths = self._remarks[remark.replace(mapping_path(path).name, FOLDER_MAPPING)]
        if not paths:
            recording_file.warn(path, remark)
        paths.add(path)

    def _footage(self, path: Path | str) -> list[Recording]:
        """A tracked file as one piece, and no pieces for any other."""
        tracked = self._tracked.get(Path(path))
        if isinstance(tracked, InputError):
            raise tracked
        return [] if tracked is None else [Recording(tracked.t, with_every_row(tracked.points))]
