"""The bundled gestures, which have seen nothing but the simulator."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gestured.evaluation.theta_error import parameter_errors
from gestured.motion.body import ROW
from gestured.motion.labels import Take
from gestured.simulation import Person, perform

from . import wording
from .baselines import ray_errors_deg
from .bench import Bench, Row, json_lines, run
from .faults import FAULTS
from .pointing import held_takes
from .tally import Tally
from .trained import SWIPES, swipe_rows

#: Far from the seeds that the bundled models are built from, so that these people are strangers to them.
_FIRST_SEED = 900_000_000
_SIZES_M = (0.2, 0.95)
#: kinder_gator's labels give no ages. Its children, of 5 to 9, have shorter arms than this.
_CHILD_ARM_M = 0.45


def point(bench: Bench) -> Iterator[Row]:
    takes, rng = held_takes(bench), np.random.default_rng(0)
    ray = f"uncorrected ray {ray_errors_deg(bench.takes('vr_pointing')).mean():.2f}°"
    conditions = [
        ("as recorded, with no time to hold", bench.takes("vr_pointing"), "", ""),
        ("held for half a second", takes, ray, "97%, 6°; 90–99%"),
        *(
            (f"held, with {name}", bench.altered(takes, partial(fault, rng=rng)), "", "90%, 6°; 90–99%")
            for name, fault in FAULTS.items()
        ),
    ]
    for name, altered, baseline, target in conditions:
        tally = bench.evaluate(altered, bench.bundled)
        once, estimates = wording.percent(tally.score().exactly_once), tally.estimates()
        measured = f"{once}, {wording.direction_error(estimates)}; {wording.coverage(estimates)}"
        work = f"`point` on `vr_pointing`, {name}: exactly once, error; θ within two `theta_sd`"
        yield Row(work, measured, baseline, target)


def size(bench: Bench) -> Iterator[Row]:
    def in_range(outcome: dict) -> bool:
        size_m = outcome["label"] and outcome["label"]["theta"].get("size_m")
        return not size_m or _SIZES_M[0] <= size_m <= _SIZES_M[1]

    takes = [bench.stored(perform(_FIRST_SEED + n, 60, gestures=["size"], noise_m=0.01)) for n in range(40)]
    tally = bench.evaluate(takes, bench.bundled).of("size").where(in_range)
    score, error = tally.score(), parameter_errors(tally.estimates()).get("size_m")
    work = "`size`, 0.2 to 0.95 m, simulated people, 1 cm of noise"
    measured = f"{wording.percent(score.recall)}, {wording.figure(error and 100 * error.mean, '.2f', ' cm')}"
    yield Row(f"{work}: recall, error", f"{measured} ({wording.counts(score)})", target="98%, 1 cm")
    yield Row(f"{work}: true θ within two `theta_sd`", wording.coverage(tally.estimates()), target="90–99%")


def swipes(bench: Bench) -> Iterator[Row]:
    takes = [_without_raising_and_dropping(take) for take in bench.takes("slideshow_webcam")]
    tally = bench.evaluate(takes, bench.bundled)
    yield from swipe_rows("Swipes on `slideshow_webcam`", tally, "0.85", least="0.7")
    plain = bench.evaluate(bench.takes("slideshow_webcam"), bench.bundled).score()
    yield Row(
        "`slideshow_webcam` as it is, every gesture and label: F1",
        f"{wording.f1(plain)} ({wording.counts(plain)})",
    )
    work = "`size`: `spread` gestures of `slideshow_webcam` that fire it"
    yield Row(work, _share_that_fire(tally, takes, "spread", "size"))


def false_alarms(bench: Bench) -> Iterator[Row]:
    for data_set, target in (("talking", 20), ("kard", 6), ("cad60", 6), ("react_idle", 0)):
        takes = [take for take in bench.takes(data_set) if not take.labels]
        tally = bench.evaluate(takes, bench.bundled)
        measured = f"{wording.hourly(tally.score())} (in {60 * tally.hours:.0f} min: {tally.fired()})"
        yield Row(f"False alarms in `{data_set}`", measured, target=f"{target} an hour")
        messages = json_lines(
            run("detect", *(t.name for t in takes), "--topic", "progress", *bench.bundled_options)
        )
        cancelled = f"{sum(message['cancelled'] for message in messages) / tally.hours:.1f} an hour"
        yield Row(f"`progress` cancelled in `{data_set}`", cancelled, target="" if target else "5 an hour")


def adults_and_children(bench: Bench) -> Iterator[Row]:
    everyone = bench.takes("kinder_gator")
    children = {s for s in {take.subject for take in everyone} if _arm_m(everyone, s) < _CHILD_ARM_M}
    for group, are_children in (("adults", False), ("children", True)):
        takes = [take for take in everyone if (take.subject in children) == are_children]
        asked = [take for take in takes if take.labels[0].gesture in ("point", "swipe_sideways")]
        tally = bench.evaluate(asked, bench.bundled)
        points = _share_that_fire(tally, asked, "point", "point")
        sideways = _share_that_fire(tally, asked, "swipe_sideways", *SWIPES[:2])
        work = f"All on `kinder_gator`, {group}"
        yield Row(f"{work}: points / sideways swipes found", f"{points} / {sideways}")
        others = bench.evaluate([take for take in takes if take not in asked], bench.bundled)
        yield Row(f"{work}: detections in {len(takes) - len(asked)} clips of other actions", others.fired())


def simulated_conditions(bench: Bench) -> Iterator[Row]:
    """All the gestures among everyday movement, with one thing at a time made hard."""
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
        yield Row(f"All, simulated, {name}: F1, median delay", measured)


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
