"""The bundled gestures, which have seen nothing but the simulator."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gestured.evaluation.theta_error import parameter_errors
from gestured.motion.body import ROW
from gestured.motion.labels import Take
from gestured.simulation import Person, perform

from . import wording
from .baselines import ray_errors_deg
from .bench import Bench, Row
from .pointing import held_takes
from .tally import Tally
from .trained import SWIPES, swipe_rows

#: Far from the seeds that the bundled models are built from, so that these people are strangers to them.
_FIRST_SEED = 900_000_000
_SIZES_M = (0.2, 0.95)
#: kinder_gator's labels give no ages. Its children, of 5 to 9, have shorter arms than this.
_CHILD_ARM_M = 0.45


def point(bench: Bench) -> Iterator[Row]:
    tally = bench.evaluate(held_takes(bench), bench.bundled)
    score, estimates = tally.of("point").score(), tally.estimates()
    ray = f"uncorrected ray {ray_errors_deg(bench.takes('vr_pointing')).mean():.2f}°"
    work = "**Bundled** `point` on `vr_pointing`"
    measured = f"{wording.percent(score.recall)}, {wording.direction_error(estimates)}"
    yield Row(f"{work}: recall, error", measured, ray, "95%, 6°")
    yield Row(f"{work}: true θ within two `theta_sd`", wording.coverage(estimates), target="90–99%")
    yield Row(f"{work}: other detections in {score.labels} takes", tally.fired())


def size(bench: Bench) -> Iterator[Row]:
    def in_range(outcome: dict) -> bool:
        size_m = outcome["label"] and outcome["label"]["theta"].get("size_m")
        return not size_m or _SIZES_M[0] <= size_m <= _SIZES_M[1]

    takes = [bench.stored(perform(_FIRST_SEED + n, 60, gestures=["size"], noise_m=0.01)) for n in range(40)]
    tally = bench.evaluate(takes, bench.bundled).of("size").where(in_range)
    score, error = tally.score(), parameter_errors(tally.estimates()).get("size_m")
    work = "**Bundled** `size`, 0.2 to 0.95 m, simulated people, 1 cm of noise"
    measured = f"{wording.percent(score.recall)}, {wording.figure(error and 100 * error.mean, '.2f', ' cm')}"
    yield Row(f"{work}: recall, error", f"{measured} ({wording.counts(score)})", target="98%, 1 cm")
    yield Row(f"{work}: true θ within two `theta_sd`", wording.coverage(tally.estimates()), target="90–99%")


def swipes(bench: Bench) -> Iterator[Row]:
    takes = [_without_raising_and_dropping(take) for take in bench.takes("slideshow_webcam")]
    tally = bench.evaluate(takes, bench.bundled)
    yield from swipe_rows("**Bundled** swipes on `slideshow_webcam`", tally, "0.85", least="0.7")
    work = "**Bundled** `size`: `spread` gestures of `slideshow_webcam` that fire it"
    yield Row(work, _share_that_fire(tally, takes, "spread", "size"))


def false_alarms(bench: Bench) -> Iterator[Row]:
    for data_set, target in (("react_idle", "1 an hour"), ("cad60", "10 an hour")):
        tally = bench.evaluate(bench.takes(data_set), bench.bundled)
        measured = f"{wording.hourly(tally.score())} (in {60 * tally.hours:.0f} min: {tally.fired()})"
        yield Row(f"**Bundled** gestures: false alarms in `{data_set}`", measured, target=target)


def adults_and_children(bench: Bench) -> Iterator[Row]:
    everyone = bench.takes("kinder_gator")
    children = {s for s in {take.subject for take in everyone} if _arm_m(everyone, s) < _CHILD_ARM_M}
    for group, are_children in (("adults", False), ("children", True)):
        takes = [take for take in everyone if (take.subject in children) == are_children]
        asked = [take for take in takes if take.labels[0].gesture in ("point", "swipe_sideways")]
        tally = bench.evaluate(asked, bench.bundled)
        points = _share_that_fire(tally, asked, "point", "point")
        sideways = _share_that_fire(tally, asked, "swipe_sideways", *SWIPES[:2])
        work = f"**Bundled** gestures on `kinder_gator`, {group}"
        yield Row(f"{work}: points / sideways swipes found", f"{points} / {sideways}")
        others = bench.evaluate([take for take in takes if take not in asked], bench.bundled)
        yield Row(f"{work}: detections in {len(takes) - len(asked)} clips of other actions", others.fired())


def simulated_conditions(bench: Bench) -> Iterator[Row]:
    """All six gestures among everyday movement, with one thing at a time made hard."""
    conditions = {
        "the general public": lambda seed: {},
        "left-handers": lambda seed: {"person": replace(Person.random(seed), dominant="left")},
        "children": lambda seed: {"person": Person.random(seed, child=True)},
        "seated": lambda seed: {"person": Person.random(seed, seated=True)},
        "turned 30°": lambda seed: {"person": replace(Person.random(seed), turn_deg=30.0 * (-1) ** seed)},
        "15 frames a second": lambda seed: {"rate_hz": 15},
        "120 frames a second": lambda seed: {"rate_hz": 120},
    }
    for name, options in conditions.items():
        seeds = range(_FIRST_SEED + 100, _FIRST_SEED + 112)
        takes = [bench.stored(perform(seed, 60, **options(seed))) for seed in seeds]
        score = bench.evaluate(takes, bench.bundled).score()
        measured = f"{wording.f1(score)} ({wording.counts(score)}), {wording.delay(score)}"
        yield Row(f"**Bundled** gestures, simulated, {name}: F1, median delay", measured)


def _without_raising_and_dropping(take: Take) -> Take:
    """p05's `swipe_up` is the arm rising from rest and `swipe_down` its return, which should fire nothing."""
    dropped = SWIPES[2:] if take.subject == "p05" else ()
    return replace(take, labels=tuple(label for label in take.labels if label.gesture not in dropped))


def _share_that_fire(tally: Tally, takes: list[Take], made: str, *detected: str) -> str:
    labels = sum(label.gesture == made for take in takes for label in take.labels)
    return f"{tally.during(made).of(*detected).labels_with_a_detection()} of {labels}"


def _arm_m(takes: list[Take], subject: str) -> float:
    points = np.concatenate([take.recording.points for take in takes if take.subject == subject])
    arm = points[:, [ROW[f"right_{joint}"] for joint in ("shoulder", "elbow", "wrist")]]
    return float(np.nanmedian(np.linalg.norm(np.diff(arm, axis=1), axis=2).sum(axis=1)))
