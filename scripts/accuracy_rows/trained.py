"""Gestures trained on the other data sets."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from gestured.evaluation.theta_error import Estimate
from gestured.motion.labels import Take

from . import wording
from .baselines import nearest_by_dtw
from .bench import Bench, Fold, Row
from .tally import Tally, made

SWIPES = ("swipe_left", "swipe_right", "swipe_up", "swipe_down")
_TAUGHT_SHAPES = ("horns", "three", "shaka")
_PATH_GESTURES = ("swipe_left", "swipe_right", "v", "o")


def swipe_rows(work: str, tally: Tally, target: str, least: str = "") -> Iterator[Row]:
    # `invalid` is slideshow_webcam's own mark for a stretch to ignore.
    swipes = tally.of(*SWIPES).where(lambda outcome: made(outcome) != "invalid")
    score = swipes.score()
    yield Row(f"{work}: F1", f"{wording.f1(score)} ({wording.counts(score)})", target=target)
    each = ", ".join(
        f"{name.removeprefix('swipe_')} {wording.f1(swipes.of(name).score())}" for name in SWIPES
    )
    yield Row(f"{work}: F1 of each direction", each, target=least)
    yield Row(f"{work}: median delay", wording.delay(score), target="150 ms")


def slideshow(bench: Bench) -> Iterator[Row]:
    folds = bench.folds(bench.takes("slideshow_webcam"))
    tally = Tally.pooled(bench.evaluate(test, bench.train(training, SWIPES)) for training, test in folds)
    yield from swipe_rows("`slideshow_webcam`, four trained swipes among its other gestures", tally, "0.93")


def sfinge3d(bench: Bench) -> Iterator[Row]:
    takes = bench.takes("sfinge3d")
    streams = [take for take in takes if Path(take.name).name.startswith("stream")]
    examples = [take for take in takes if take not in streams]
    score = Tally.pooled(
        bench.evaluate(test, bench.train(examples + training, _PATH_GESTURES))
        for training, test in bench.folds(streams, key=lambda take: take.name)
    ).score()
    yield Row(
        "`sfinge3d`, four path gestures: F1", f"{wording.f1(score)} ({wording.counts(score)})", target="0.92"
    )


def shrec21(bench: Bench) -> Iterator[Row]:
    score = Tally.pooled(
        bench.evaluate(test, bench.train(training))
        for training, test in bench.folds(bench.takes("shrec21"), key=lambda take: take.name)
    ).score()
    measured = f"{score.recall:.3f}; {score.false_alarms / score.labels:.3f} ({wording.counts(score)})"
    yield Row(
        "`shrec21`, 17 gestures: detection rate; false positives per gesture", measured, target="0.93; 0.06"
    )


def photographs(bench: Bench) -> Iterator[Row]:
    """Every other photograph in the set is a test, whatever its shape."""
    takes = sorted(bench.takes("hand_stills"), key=lambda take: take.name)
    taught = [take for shape in _TAUGHT_SHAPES for take in [t for t in takes if _gesture(t) == shape][:10]]
    score = bench.evaluate([take for take in takes if take not in taught], bench.train(taught)).score()
    work = "`horns`, `three` and `shaka`, from ten of the `hand_stills` each: F1"
    yield Row(work, f"{wording.f1(score)} ({wording.counts(score)})", target="0.92")


def msrc12(bench: Bench) -> Iterator[Row]:
    folds = [(bench.train(training), test) for training, test in bench.folds(bench.takes("msrc12"))]
    tight, loose = (
        Tally.pooled(bench.evaluate(test, models, tolerance_s) for models, test in folds).score()
        for tolerance_s in (1 / 3, 1.0)
    )
    yield Row(
        "`msrc12`: F1 within ±⅓ s / ±1 s", f"{wording.f1(tight)} / {wording.f1(loose)}", target="0.75 / 0.90"
    )
    yield Row("`msrc12`: median delay", wording.delay(loose), target="150 ms")


def utd_strangers(bench: Bench) -> Iterator[Row]:
    folds = list(bench.folds(bench.takes("utd_mhad")))
    yield Row("`utd_mhad`, 27 classes: strangers", *_accuracies(bench, folds), "96%")


def utd_one_example(bench: Bench) -> Iterator[Row]:
    folds = []
    for _, own in bench.folds(bench.takes("utd_mhad")):
        for subject in sorted({take.subject for take in own}):
            takes = [take for take in own if take.subject == subject]
            firsts = list({_gesture(take): take for take in reversed(takes)}.values())
            folds.append(Fold(firsts, [take for take in takes if take not in firsts]))
    yield Row("`utd_mhad`, 27 classes: one example of the same person", *_accuracies(bench, folds), "99%")


def eight_takes(bench: Bench) -> Iterator[tuple[list[Take], list[Take], list[Take]]]:
    """For each class of utd_mhad: two people's takes of it, and the other people's of it and of the rest."""
    takes = bench.takes("utd_mhad")
    pairs = itertools.cycle(itertools.combinations(sorted({take.subject for take in takes}), 2))
    for gesture, pair in zip(sorted(set(map(_gesture, takes))), pairs, strict=False):
        strangers = [take for take in takes if take.subject not in pair]
        yield (
            [take for take in takes if take.subject in pair and _gesture(take) == gesture],
            [take for take in strangers if _gesture(take) == gesture],
            [take for take in strangers if _gesture(take) != gesture],
        )


def utd_eight_takes(bench: Bench) -> Iterator[Row]:
    found, fired = [], []
    for taught, own, rest in eight_takes(bench):
        outcomes = bench.evaluate(own + rest, bench.train(taught)).outcomes
        files = {outcome["file"] for outcome in outcomes if outcome["detection"]}
        found += [take.name in files for take in own]
        fired += [take.name in files for take in rest]
    measured = f"{wording.percent(np.mean(found))}; {wording.percent(np.mean(fired))}"
    work = "`utd_mhad`, one gesture from two people's eight takes: found; other actions that fire"
    yield Row(work, measured, target="85%; 5%")


def utd_neighbours(bench: Bench) -> Iterator[Row]:
    takes, counts = bench.takes("utd_mhad"), []
    waves = [take for take in takes if _gesture(take) == "wave"]
    for gestures in (["wave"], ["wave", "clap"], ["wave", "clap", "swipe_left", "swipe_right", "throw"]):
        score = Tally.pooled(
            bench.evaluate(
                [take for take in waves if take.subject not in pair],
                bench.train([take for take in takes if take.subject in pair and _gesture(take) in gestures]),
            )
            for pair in itertools.combinations(sorted({take.subject for take in takes}), 2)
        ).score()
        counts.append(f"{score.hits} of {score.labels}")
    yield Row("`utd_mhad` waves from two people: alone; beside `clap`; beside three more", "; ".join(counts))


def grasp(bench: Bench) -> Iterator[Row]:
    takes = bench.takes("grasp_size_2d")
    cubes_m = {take.labels[0].theta["size_m"] for take in takes}
    estimates = [
        Estimate(take.labels[0].theta, result["theta"], result["theta_sd"])
        for training, test in bench.folds(takes)
        for take, result in zip(test, bench.classify(test, bench.train(training)), strict=True)
    ]

    def is_right(estimate: Estimate) -> bool:
        size_m = estimate.theta.get("size_m")
        return size_m is not None and min(cubes_m, key=lambda m: abs(m - size_m)) == estimate.truth["size_m"]

    right = wording.percent(np.mean([is_right(estimate) for estimate in estimates]))
    yield Row("`grasp_size_2d`: nearest cube from θ", right, "published 67%", "65%")
    yield Row("`grasp_size_2d`: true θ within two `theta_sd`", wording.coverage(estimates), target="90–99%")


def _accuracies(bench: Bench, folds: Sequence[Fold]) -> tuple[str, str]:
    truth = np.array([_gesture(take) for _, test in folds for take in test])
    ours = [
        result["gesture"]
        for training, test in folds
        for result in bench.classify(test, bench.train(training))
    ]
    by_dtw = [gesture for training, test in folds for gesture in nearest_by_dtw(test, training)]
    return wording.percent(np.mean(truth == ours)), f"DTW {wording.percent(np.mean(truth == by_dtw))}"


def _gesture(take: Take) -> str:
    return take.labels[0].gesture
