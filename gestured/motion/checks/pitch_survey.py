"""One warning about pitch for all the files of a command."""

import logging
from collections.abc import Iterable, Iterator
from statistics import median

from gestured.motion.checks.pitch import Pitch, PitchEstimator
from gestured.motion.recording import Recording

#: Among many files, a few always show an odd posture.
_LEAST_SHARE = 0.2
_LEAST_POOLED_S = 5.0

log = logging.getLogger(__name__)


class PitchSurvey:
    def __init__(self) -> None:
        self._judged: dict[str, Pitch | None] = {}
        self._short_files = PitchEstimator(_LEAST_POOLED_S)

    def watch(self, file: str, pieces: Iterable[Recording]) -> Iterator[Recording]:
        """Pass one file's pieces on."""
        estimator = PitchEstimator()
        for piece in pieces:
            estimator.push_recording(piece)
            yield piece
        if estimator.has_seen_enough():
            self._judged[file] = estimator.pitch()
        else:
            self._short_files.pool(estimator)

    def warn(self) -> None:
        pitched = {file: pitch.deg for file, pitch in self._judged.items() if pitch}
        up = [file for file, deg in pitched.items() if deg > 0]
        files = max(up, [file for file, deg in pitched.items() if deg < 0], key=len)
        if files and len(files) >= _LEAST_SHARE * len(self._judged):
            where = files[0] if len(files) == 1 else f"{files[0]} and {len(files) - 1} more"
            log.warning("%s: %s", where, Pitch(median(pitched[file] for file in files)))
        elif pitch := self._short_files.pitch():
            log.warning("the recordings, taken together: %s", pitch)
