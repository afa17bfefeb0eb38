"""Print what each stage of the recogniser gains on real people, by switching it off. See docs/accuracy.md."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numba
import numpy as np
from accuracy_rows import faults, wording
from accuracy_rows.bench import Bench
from accuracy_rows.pointing import held
from accuracy_rows.trained import SWIPES, eight_takes

import gestured
from gestured.evaluation.run import Player
from gestured.evaluation.theta_error import Estimate
from gestured.jit import inlined
from gestured.model.model import Model
from gestured.motion import cleaning, features
from gestured.motion.labels import Take
from gestured.support.arrays import Floats
from gestured.training.settings import Settings

Models = Mapping[str, Model]

STAGES: dict[str, dict[str, Any]] = {
    "Nothing": {},
    "Cleaning": {},
    "The hold": {"hold_rows": 0},
    "The chain's evidence": {"chain": False},
    "The path and the context, which leaves the chain alone": {"path": (), "context": ()},
    "The context": {"context": ()},
    "Augmentation": {"variation": 0.0, "noise": 0.0},
    "Near misses": {"near_miss_weight": 0.0},
    "Everyday movement": {"everyday_minutes": 0},
    "Tuning of thresholds": {"threshold_range": 0.0},
}
COLUMNS = (
    "Switched off",
    "`point`: exactly once, clean / 2 cm of noise / 7% zeros",
    "`point`: false alarms",
    "`point`: error / by the chain's θ alone",
    "Eight takes: found / others that fire",
    "Swipes: F1",
)


@inlined
def _as_given(stamp: float, points: Floats, state: Floats) -> float:
    state.fill(0)
    for row in range(cleaning.CLOCK):
        for axis in range(3):
            state[row, cleaning.PLACE + axis] = points[row, axis]
    return stamp


@contextmanager
def without_cleaning() -> Iterator[None]:
    with patch.object(features, "clean", _as_given):
        recompiled = numba.njit(features._push.py_func, error_model="numpy", nogil=True)
        with patch.object(features, "_push", recompiled):
            yield


def _fired(models: Models, takes: Iterable[Take]) -> list[int]:
    player = Player(models)
    return [len(list(player.play([take.recording]))) for take in takes]


def _pointing(bench: Bench, train: Callable[..., Models]) -> list[str]:
    training, test = next(bench.folds(bench.takes("vr_pointing")))
    models, rng = train(training), np.random.default_rng(0)

    def evaluated(models: Models, fault: faults.Fault = lambda recording, _: recording) -> Any:
        return gestured.evaluate([replace(t, recording=fault(held(t.recording), rng)) for t in test], models)

    def error(evaluation: Any) -> str:
        hits = [hit for file in evaluation.files for hit in file.hits]
        return wording.direction_error([Estimate(x.theta, d.theta, d.theta_sd) for x, d in hits])

    runs = [evaluated(models), evaluated(models, faults.noisy), evaluated(models, faults.with_zeros)]
    bare = tuple(variant.model_copy(update={"readouts": ()}) for variant in models["point"].variants)
    by_chain = evaluated({"point": models["point"].model_copy(update={"variants": bare})})
    others = [take for name in ("talking", "cad60", "utd_video") for take in bench.takes(name)]
    return [
        " / ".join(wording.percent(run.score().exactly_once) for run in runs),
        str(sum(_fired(models, others))),
        f"{error(runs[0])} / {error(by_chain)}",
    ]


def _few(bench: Bench, train: Callable[..., Models]) -> str:
    found, others = [], []
    for taught, own, rest in list(eight_takes(bench))[::3]:
        models = train(taught)
        found += map(bool, _fired(models, own))
        others += map(bool, _fired(models, rest))
    return f"{np.mean(found):.0%} / {np.mean(others):.1%}"


def _swipes(bench: Bench, train: Callable[..., Models]) -> str:
    folds = bench.folds(bench.takes("slideshow_webcam"))
    scores = [gestured.evaluate(test, train(training, gestures=SWIPES)).score() for training, test in folds]
    return f"{2 * sum(s.hits for s in scores) / sum(s.hits + s.labels + s.false_alarms for s in scores):.3f}"


def row(bench: Bench, stage: str) -> Sequence[str]:
    def train(takes: Sequence[Take], **options: Any) -> Models:
        return gestured.train(takes, settings=Settings(**STAGES[stage]), **options).models

    patched: AbstractContextManager[None] = without_cleaning() if stage == "Cleaning" else nullcontext()
    with patched:
        return [stage, *_pointing(bench, train), _few(bench, train), _swipes(bench, train)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds one folder for each data set")
    bench = Bench(parser.parse_args().data.resolve(), Path(), None, None)
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    for stage in STAGES:
        print("|", " | ".join(row(bench, stage)), "|", flush=True)


if __name__ == "__main__":
    main()
