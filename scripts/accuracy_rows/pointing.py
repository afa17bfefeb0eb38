"""`point`, trained on vr_pointing."""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import zmq

from gestured.errors import InputError
from gestured.evaluation.pairing import pair
from gestured.evaluation.theta_error import Estimate
from gestured.motion.body import ROW
from gestured.motion.labels import Label, Take
from gestured.motion.recording import Recording

from . import wording
from .baselines import fitted_ray_errors_deg
from .bench import GESTURED, Bench, Fold, Row, json_lines, run
from .tally import Tally

_OWN_EXAMPLES = 20
_HOLD_FRAMES = 15
_PAUSE_S = 1.0


def held(recording: Recording) -> Recording:
    """The takes stop with the arm still out, so the last pose is held for half a second."""
    t = recording.t[-1] + np.arange(1, _HOLD_FRAMES + 1) / 30
    points = np.repeat(recording.points[-1:], _HOLD_FRAMES, axis=0)
    return Recording(np.concatenate([recording.t, t]), np.concatenate([recording.points, points]))


@cache
def held_takes(bench: Bench) -> list[Take]:
    return bench.altered(bench.takes("vr_pointing"), held)


def strangers(bench: Bench) -> Iterator[Row]:
    estimates, ray = _classified(bench, list(bench.folds(bench.takes("vr_pointing"))), "right_index")
    yield Row("Pointing error, strangers, with fingertip", wording.direction_error(estimates), ray, "3.9°")
    yield Row("True θ within two `theta_sd`, the same takes", wording.coverage(estimates), target="90–99%")


def wrist_only(bench: Bench) -> Iterator[Row]:
    def without_fingertip(recording: Recording) -> Recording:
        points = recording.points.copy()
        points[:, ROW["right_index"]] = np.nan
        return Recording(recording.t, points)

    takes = bench.altered(bench.takes("vr_pointing"), without_fingertip)
    estimates, ray = _classified(bench, list(bench.folds(takes)), "right_wrist")
    yield Row("Pointing error, strangers, wrist only", wording.direction_error(estimates), ray, "4.3°")


def own_examples(bench: Bench) -> Iterator[Row]:
    takes, folds = bench.takes("vr_pointing"), []
    for subject in sorted({take.subject for take in takes})[: bench.most_folds]:
        own = [take for take in takes if take.subject == subject]
        shuffled = [own[index] for index in np.random.default_rng(0).permutation(len(own))]
        folds.append(Fold(shuffled[:_OWN_EXAMPLES], shuffled[_OWN_EXAMPLES:]))
    estimates, ray = _classified(bench, folds, "right_index")
    work = f"Pointing error from a person's own {_OWN_EXAMPLES} examples"
    yield Row(work, wording.direction_error(estimates), ray, "2.5°")


def spotting(bench: Bench) -> Iterator[Row]:
    gestures, silence = [], []
    for models, test, idle in _spotters(bench):
        gestures.append(bench.evaluate(test, models))
        silence.append(bench.evaluate(idle + bench.takes("cad60"), models))
    tally, quiet = Tally.pooled(gestures), Tally.pooled(silence)
    score, estimates = tally.score(), tally.estimates()
    measured = f"{wording.percent(score.exactly_once)} ({wording.counts(score)})"
    yield Row("Trained `point`: exactly once", measured, target="97%")
    measured = f"{wording.direction_error(estimates)}; {wording.coverage(estimates)}"
    yield Row("Trained `point`: error, and θ within two `theta_sd`, as spotted", measured, target="90–99%")
    measured = f"{wording.hourly(quiet.score())} ({quiet.score().false_alarms} in {quiet.hours:.2f} h)"
    yield Row("Trained `point`: false alarms in `react_idle` and `cad60`", measured, target="2 an hour")


def through_the_daemon(bench: Bench) -> Iterator[Row]:
    models, test, _ = next(_spotters(bench))
    stream = bench.stored(_joined(test))
    received = _replay(stream.name, models, bench.scratch)
    offline = json_lines(run("detect", stream.name, "--models", models))
    pairing = pair(stream.labels, [SimpleNamespace(**message) for message in received])
    once = (len(pairing.hits) - len(pairing.false_alarms)) / len(stream.labels)
    error = wording.direction_error([Estimate(label.theta, d.theta, d.theta_sd) for label, d in pairing.hits])
    same = "the same events as" if _essence(received) == _essence(offline) else "OTHER events than"
    people = len({take.subject for take in test})
    work = f"Trained `point`: {people} strangers through the daemon to a subscriber: exactly once, error"
    yield Row(work, f"{wording.percent(once)}, {error}; {same} `detect`", target="95%, 6°")


def _classified(bench: Bench, folds: Sequence[Fold], tip: str) -> tuple[list[Estimate], str]:
    estimates = []
    for training, test in folds:
        for take, result in zip(test, bench.classify(test, bench.train(training)), strict=True):
            if result["gesture"] is None:
                raise InputError(f"classify gave no direction for {take.name}")
            estimates.append(Estimate(take.labels[0].theta, result["theta"], result["theta_sd"]))
    ray_errors = np.concatenate([fitted_ray_errors_deg(test, training, tip) for training, test in folds])
    return estimates, f"fitted ray {ray_errors.mean():.2f}°"


def _spotters(bench: Bench) -> Iterator[tuple[Path, list[Take], list[Take]]]:
    """For each fold: models with idle people as background, and the points and idling of other people."""
    splits = bench.folds(bench.takes("vr_pointing")), bench.folds(held_takes(bench))
    for plain, streamed, idle in zip(*splits, bench.folds(bench.takes("react_idle")), strict=False):
        yield bench.train(plain.training + idle.training), streamed.test, idle.test


def _joined(takes: Sequence[Take]) -> Take:
    """One recording, with a pause in tracking between the takes."""
    times, labels, now = [], [], 0.0
    for take in takes:
        shift = now - take.recording.t[0]
        times.append(take.recording.t + shift)
        labels += [_shifted(label, shift) for label in take.labels]
        now = round(times[-1][-1] + _PAUSE_S, 3)
    points = np.concatenate([take.recording.points for take in takes])
    return Take("joined", Recording(np.concatenate(times), points), tuple(labels))


def _shifted(label: Label, shift: float) -> Label:
    return replace(label, start=label.start + shift, end=label.end + shift)


def _replay(recording: str, models: Path, scratch: Path) -> list[dict[str, Any]]:
    endpoint, received = f"ipc://{scratch}/daemon", []
    options = ["--models", str(models), "--publish", endpoint, "--speed", "0", "--wait-for-subscriber"]
    with zmq.Context() as context, context.socket(zmq.SUB) as socket:
        socket.subscribe("gesture.")
        socket.connect(endpoint)
        with subprocess.Popen([*GESTURED, "run", "--source", f"replay:{recording}", *options]) as daemon:
            while (ready := socket.poll(500)) or daemon.poll() is None:
                if ready:
                    received += json_lines(socket.recv_multipart()[1].decode())
    if daemon.returncode:
        raise InputError(f"gestured run exited with {daemon.returncode}")
    return received


def _essence(messages: list[dict[str, Any]]) -> list[tuple[Any, ...]]:
    return [
        tuple(message[key] for key in ("gesture", "arm", "theta", "start", "end", "t"))
        for message in messages
    ]
