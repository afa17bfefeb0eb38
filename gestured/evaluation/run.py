"""Playing recordings to the recogniser that the daemon runs."""

import logging
import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from gestured.capture.files.reading import RecordingFiles
from gestured.errors import InputError
from gestured.evaluation.outcomes import judge
from gestured.evaluation.pairing import DEFAULT_TOLERANCE_S
from gestured.evaluation.scores import Evaluation
from gestured.model.file import load_models
from gestured.model.model import Model
from gestured.motion.body import POINTS, with_every_row
from gestured.motion.feature_names import lacking_points
from gestured.motion.labels import Take
from gestured.motion.labels_file import TakeReader
from gestured.motion.recording import Recording
from gestured.screen.pointer import Pointer
from gestured.spotting.events import Detection
from gestured.spotting.recognizer import Recognizer

DEFAULT_SENSITIVITY = 0.5

log = logging.getLogger(__name__)


class Player:
    """Plays one recording after another to a single recogniser, which takes long to build."""

    def __init__(self, models: Mapping[str, Model] | None = None) -> None:
        self.models = load_models() if models is None else models
        self.recognizer = Recognizer(self.models)
        self.pointer = Pointer(self.recognizer)
        self.pointer.moves = False
        self._seen = np.zeros((len(POINTS), 3), dtype=bool)

    def play(
        self, pieces: Iterable[Recording], sensitivity: float = DEFAULT_SENSITIVITY
    ) -> Iterator[Detection]:
        """The detections in one recording, which may come in pieces."""
        self.begin(sensitivity)
        yield from self.resume(pieces)

    def begin(self, sensitivity: float) -> None:
        """Begin a new recording, forgetting the last."""
        self.pointer.lose()
        self.recognizer.sensitivity = sensitivity

    def resume(self, pieces: Iterable[Recording]) -> Iterator[Detection]:
        """The detections in further pieces of the recording that was begun."""
        for piece in self.watch(pieces):
            yield from (event for event in self.pointer.push_recording(piece) if isinstance(event, Detection))

    def watch(self, pieces: Iterable[Recording]) -> Iterator[Recording]:
        """Yield the pieces, noting which points they have for `warn_of_inactive_gestures`."""
        for piece in pieces:
            self._seen |= np.isfinite(with_every_row(piece.points)).any(axis=0)
            yield piece

    def warn_of_inactive_gestures(self) -> None:
        """Name the gestures that could not have fired, because nothing played so far has their points."""
        inactive = defaultdict(list)
        for name, model in self.models.items():
            by_variant = [lacking_points(variant.features, self._seen) for variant in model.variants]
            if lacking := min(by_variant, key=len):
                inactive[tuple(sorted(lacking))].append(name)
        for lacking, names in inactive.items():
            log.warning("inactive, as no frame has %s: %s", " or ".join(lacking), ", ".join(names))


def detect(
    recording: Recording | Path | str,
    models: Mapping[str, Model] | None = None,
    *,
    sensitivity: float = DEFAULT_SENSITIVITY,
) -> list[Detection]:
    """What the daemon would detect in a recording, or in its CSV file, video or photograph.

    With no models, the bundled ones are used.
    """
    player = Player(models)
    if isinstance(recording, Recording):
        detections = list(player.play([recording], sensitivity))
    else:
        files = RecordingFiles([recording])
        detections = list(player.play(files.stream(recording), sensitivity))
        files.warn_of_pitch()
    player.warn_of_inactive_gestures()
    return detections


def evaluate(
    takes: Iterable[Take],
    models: Mapping[str, Model] | None = None,
    *,
    tolerance_s: float = DEFAULT_TOLERANCE_S,
    sensitivity: float = DEFAULT_SENSITIVITY,
) -> Evaluation:
    """Compare the detections in each take with its labels."""
    runs = Sweep(models, [sensitivity], tolerance_s)
    for take in takes:
        runs.judge(take, runs.play([take.recording]))
    return runs.evaluations()[0]


def sweep_files(
    reader: TakeReader, stream: Callable[[Path], Iterable[Recording]], runs: "Sweep"
) -> list[Evaluation]:
    """One evaluation for each sensitivity. A file is played as it is read, and only its times are kept."""
    found: dict[Recording, list[list[Detection]]] = {}

    def read(path: Path) -> Recording:
        times = array("d")

        def timed() -> Iterator[Recording]:
            for piece in stream(path):
                times.extend(piece.t.tolist())
                yield piece

        detections = runs.play(timed())
        clock = Recording(np.frombuffer(times), np.empty((len(times), 0, 3)))
        found[clock] = detections
        return clock

    for take in reader.takes(read):
        runs.judge(take, found.pop(take.recording))
    return runs.evaluations()


class Sweep:
    """A recogniser for each sensitivity, and their outcomes so far.

    Only labels of `gestures` count as hits or misses. By default those are the gestures of the models.
    """

    def __init__(
        self,
        models: Mapping[str, Model] | None,
        sensitivities: Sequence[float],
        tolerance_s: float,
        gestures: Sequence[str] = (),
    ) -> None:
        check_options(sensitivities, tolerance_s)
        models = load_models() if models is None else models
        self._players = [Player(models) for _ in sensitivities]
        self._runs = [Evaluation(tuple(gestures or models), tolerance_s, each, []) for each in sensitivities]

    def play(self, pieces: Iterable[Recording]) -> list[list[Detection]]:
        """One recording's detections at each sensitivity."""
        found: list[list[Detection]] = [[] for _ in self._runs]
        for player, run in zip(self._players, self._runs, strict=True):
            player.begin(run.sensitivity)
        for piece in pieces:
            for player, detections in zip(self._players, found, strict=True):
                detections += player.resume([piece])
        return found

    def judge(self, take: Take, found: Sequence[Sequence[Detection]]) -> None:
        for run, detections in zip(self._runs, found, strict=True):
            run.files.append(judge(take, detections, run.gestures, run.tolerance_s))

    def evaluations(self) -> list[Evaluation]:
        self._players[0].warn_of_inactive_gestures()
        return self._runs


def check_options(sensitivities: Sequence[float], tolerance_s: float) -> None:
    """Refuse bad options. Call it before any long work."""
    if not 0 <= tolerance_s < math.inf:
        raise InputError(f"the tolerance is a number of seconds from 0 up, but is {tolerance_s}")
    if wrong := [each for each in sensitivities if not 0 <= each <= 1]:
        raise InputError(f"sensitivity runs from 0 to 1, but is {wrong[0]}")
