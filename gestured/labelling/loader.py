"""Reading and analysing recordings in the background, as they are asked for."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from gestured.capture.files.reading import RecordingFiles
from gestured.errors import InputError
from gestured.labelling.analysis import Analysis, analyse
from gestured.labelling.files import File
from gestured.model.model import Model

if TYPE_CHECKING:
    from gestured.labelling.pictures import Pictures

#: How many recordings are kept: the one on show, those before and after it, and one in another tab.
_KEPT = 4


class Loading:
    """One recording. Until the future `analysis` is done, `doing` and `fraction` say how far it is."""

    def __init__(self, file: File, models: Mapping[str, Model], pool: ThreadPoolExecutor) -> None:
        self.doing, self.fraction = "waiting", 0.0
        self.pictures: Pictures | None = None
        self._abandoned = False
        self.analysis = pool.submit(self._load, file, models)

    def abandon(self) -> None:
        self._abandoned = True

    def _load(self, file: File, models: Mapping[str, Model]) -> Analysis:
        self._report("reading", 0.0)
        files = RecordingFiles([file.path], lambda _, fraction: self._report("tracking", fraction))
        recording = files.read(file.path)
        if file.video:
            from gestured.labelling.pictures import Pictures

            self.pictures = Pictures(file.video)
        self._report("scoring", 0.0)
        return analyse(file.name, recording, models)

    def _report(self, doing: str, fraction: float) -> None:
        if self._abandoned:
            raise InputError("too many recordings are open at once; open this one again")
        self.doing, self.fraction = doing, fraction


class Loader:
    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = models
        self._pool = ThreadPoolExecutor(2)
        self._kept: dict[File, Loading] = {}

    def get(self, file: File) -> Loading:
        """Start loading the file, unless it is kept. The least recently used one is dropped."""
        kept = self._kept.pop(file, None)
        self._kept[file] = kept or Loading(file, self._models, self._pool)
        if len(self._kept) > _KEPT:
            self.drop(next(iter(self._kept)))
        return self._kept[file]

    def drop(self, file: File) -> None:
        if loading := self._kept.pop(file, None):
            loading.abandon()

    def close(self) -> None:
        for file in list(self._kept):
            self.drop(file)
        self._pool.shutdown()
