"""Splits data sets by person, and runs the public commands on the parts."""

import itertools
import json
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gestured import read_takes
from gestured.errors import InputError
from gestured.motion.labels import Take
from gestured.motion.labels_file import write_labels
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording

from .tally import Tally

GESTURED = (sys.executable, "-m", "gestured")
FOLDS = 3


class Row(NamedTuple):
    work: str
    measured: str
    baseline: str = ""
    target: str = ""

    def __str__(self) -> str:
        return f"| {' | '.join(self)} |"


class Fold(NamedTuple):
    training: list[Take]
    test: list[Take]


class Bench:
    """Every take that it hands out is named by the absolute path of its file."""

    def __init__(self, data: Path, scratch: Path, bundled: Path | None, most_folds: int | None) -> None:
        self.data, self.scratch, self.bundled, self.most_folds = data, scratch, bundled, most_folds
        self._numbers = itertools.count(1)
        self._trained: dict[tuple[Any, ...], Path] = {}
        self._takes: dict[str, list[Take]] = {}

    @property
    def bundled_options(self) -> tuple[object, ...]:
        return ("--models", self.bundled) if self.bundled else ()

    def takes(self, data_set: str) -> list[Take]:
        if data_set not in self._takes:
            folder = self.data / data_set
            takes = read_takes(folder / "labels.csv")
            self._takes[data_set] = [replace(take, name=str(folder / take.name)) for take in takes]
        return self._takes[data_set]

    def altered(self, takes: Iterable[Take], alter: Callable[[Recording], Recording]) -> list[Take]:
        return [self.stored(replace(take, recording=alter(take.recording))) for take in takes]

    def stored(self, take: Take) -> Take:
        path = self.scratch / "recordings" / f"{next(self._numbers)}_{Path(take.name).stem}.csv"
        write_recording(path, take.recording)
        return replace(take, name=str(path))

    def folds(
        self, takes: Sequence[Take], key: Callable[[Take], str] = lambda take: take.subject
    ) -> Iterator[Fold]:
        """Deal people into folds in order of name. Four people or fewer are left out one by one."""
        people = sorted({key(take) for take in takes})
        count = len(people) if len(people) <= FOLDS + 1 else FOLDS
        for fold in range(count)[: self.most_folds]:
            tested = set(people[fold::count])
            yield Fold([t for t in takes if key(t) not in tested], [t for t in takes if key(t) in tested])

    def train(self, takes: Sequence[Take], gestures: Sequence[str] = ()) -> Path:
        key = (*(take.name for take in takes), *gestures)
        if key not in self._trained:
            folder = self.scratch / f"models_{next(self._numbers)}"
            chosen = [word for gesture in gestures for word in ("--gesture", gesture)]
            run("train", self._labels(takes), "--out", folder, *chosen)
            self._trained[key] = folder
        return self._trained[key]

    def classify(self, takes: Sequence[Take], models: Path) -> list[dict[str, Any]]:
        """One result for each label of each take, in order."""
        return json_lines(run("classify", self._labels(takes), "--models", models))

    def evaluate(self, takes: Sequence[Take], models: Path | None, tolerance_s: float | None = None) -> Tally:
        options = [
            *(("--models", models) if models else ()),
            *(("--tolerance", tolerance_s) if tolerance_s else ()),
        ]
        result = json.loads(run("evaluate", self._labels(takes), "--json", *options))
        return Tally(result["outcomes"], result["hours"])

    def _labels(self, takes: Sequence[Take]) -> Path:
        path = self.scratch / f"labels_{next(self._numbers)}.csv"
        write_labels(path, takes)
        return path


def run(*arguments: object) -> str:
    done = subprocess.run([*GESTURED, *map(str, arguments)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise InputError(f"gestured {arguments[0]} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


def json_lines(text: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in text.splitlines()]
