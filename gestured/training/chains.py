"""Fitting a task's chain, its background and its gate, and the outline by which `classify` compares it."""

import math
from typing import Any, NamedTuple

import numpy as np

from gestured.errors import InputError
from gestured.hmm import selection
from gestured.hmm.background import Background, fit_background
from gestured.hmm.categorical import default_dead_zone
from gestured.hmm.chain import Chain
from gestured.hmm.em import fit
from gestured.hmm.emissions import family
from gestured.model.model import MAX_LAG, Detector, Outline, Stillness, View
from gestured.motion.feature_names import Feature
from gestured.motion.features import complete_rows
from gestured.spotting.evidence import SCORE
from gestured.spotting.scanner import UNMATCHED
from gestured.support.arrays import Floats
from gestured.training.dataset import Batch
from gestured.training.excerpts import Excerpts, Stroke
from gestured.training.regression import correlations
from gestured.training.scoring import Scorer

_STATES = (4, 6, 8, 10, 12, 15)
_MOST_STATES_PER_FRAME = 0.7
_MOST_DISCRETE_FEATURES = 6
#: How many strokes a chain is fitted to, its size chosen on, and its gate set by.
_FITTED, _COMPARED, _SCORED = 300, 40, 150
_ITERATIONS = 8
#: A feature shows a parameter if they correlate this well at the end of the stroke.
_SHOWS = 0.9
_OUTLINE_STATES, _OUTLINE_ROWS_PER_STATE = 16, 3


class Fitted(NamedTuple):
    detector: Detector
    scorer: Scorer
    #: The best score of each of a sample of augmented examples, around the rows on which it should fire.
    scores: Floats


def fit_detector(excerpts: Excerpts, movement: Floats, kind: str | None, states: int | None) -> Fitted:
    """`movement` samples all rows, with the excerpts' columns. What is not given is cross-validated."""
    task, settings = excerpts.task, excerpts.settings
    rows, varied = task.stroke_rows + excerpts.hold_rows, excerpts.varied(_FITTED)
    if task.given:
        _, features, stride, chain = task.given
        everything = complete_rows(movement[:, excerpts.dataset.locate(features)], 1)
        if not len(everything):
            raise InputError(f"no frame of the takes has all the features of the chain of {task.gesture}")
        background = fit_background(everything, chain.emissions)
    else:
        features, stride = _observed(excerpts, kind), math.ceil(rows / settings.stroke_frames)
        chain, background = _fit_chain(excerpts, varied, movement, features, stride, kind, states)
    detector = Detector(
        arm=task.arm,
        features=features,
        stride=stride,
        chain=chain,
        background=background,
        gate=0,
        gate_state=int(settings.under_way * (len(chain.start) - 1)),
        views=_views(excerpts, rows),
        stillness=_stillness(excerpts),
    )
    scorer = Scorer(detector)
    scores = _best_scores(excerpts, scorer, varied)
    is_unsure = task.examples[0].fingers or len(task.examples) == 1
    margin = settings.wide_gate_margin if is_unsure else settings.gate_margin
    gate = np.percentile(scores, 5) - margin * scores.std() - detector.states
    return Fitted(detector.model_copy(update={"gate": float(gate)}), scorer, scores)


def _fit_chain(
    excerpts: Excerpts,
    varied: list[Batch],
    movement: Floats,
    features: tuple[str, ...],
    stride: int,
    kind: str | None,
    states: int | None,
) -> tuple[Chain, Background]:
    task = excerpts.task
    rows = task.stroke_rows + excerpts.hold_rows
    # A short chain spots poorly however well it scores, so only the largest two sizes that fit are tried.
    sizes = [n for n in _STATES if n <= max(_MOST_STATES_PER_FRAME * rows / stride, _STATES[0])][-2:]
    sizes = [states] if states else sizes

    def sequences(strokes: list[Stroke]) -> tuple[list[Floats], list[int]]:
        """As the engine sees them: strided back from the end, and slowed if too short for the chain."""
        found = [
            (frames[::-stride][::-1], s.example)
            for s in strokes
            if len(frames := complete_rows(_rows(excerpts, s, features), max(sizes) * stride))
        ]
        if not found:
            raise InputError(f"{task.examples[0]}: {task.gesture} is too poorly tracked to learn from")
        return [frames for frames, _ in found], [example for _, example in found]

    compared, owners = sequences(excerpts.strokes(excerpts.plain, most=_COMPARED))
    everything = np.concatenate(
        [complete_rows(movement[:, excerpts.dataset.locate(features)], 1), compared[0]]
    )
    options = _regularisation(excerpts, features, np.concatenate(compared), everything, kind)
    kinds = [kind or "linear", *["neural"] * (not kind and bool(np.ptp(excerpts.thetas, axis=0).any()))]
    people = [excerpts.examples[k].take.subject for k in owners]
    choices: dict[str, list[Any]] = {"kind": kinds, "states": sizes}
    options |= selection.choose(compared, excerpts.thetas[owners], choices, groups=people, **options).options

    # Reshaping a stroke changes what its θ would have been.
    copies = excerpts.varied(_FITTED // 4, reshaped=False) if excerpts.thetas.size else varied
    fitted, owners = sequences(excerpts.strokes(excerpts.plain, *copies, most=_FITTED))
    chain = fit(fitted, excerpts.thetas[owners], **options)
    return chain, fit_background(everything, chain.emissions, floor=options.get("floor"))


def _rows(excerpts: Excerpts, stroke: Stroke, names: tuple[str, ...]) -> Floats:
    return excerpts.frames(stroke, names, np.arange(stroke.first - stroke.last, 2))


def _observed(excerpts: Excerpts, kind: str | None) -> tuple[str, ...]:
    """The task's features and, for each parameter, the one that is most nearly linear in it."""
    task = excerpts.task
    if kind and family(kind).discrete:
        if excerpts.thetas.size:
            raise InputError(
                f"{task.gesture} has parameters, which a {kind} model cannot carry; use linear or neural"
            )
        return tuple(n for n in task.features.chain if Feature.parse(n).is_velocity)[:_MOST_DISCRETE_FEATURES]
    if not excerpts.thetas.size:
        return task.features.chain
    names = tuple(name for name in task.features.readouts[-1] if Feature.parse(name).is_pose)
    ends = np.array([excerpts.frames(s, names, np.array([0]))[0] for s in excerpts.strokes(excerpts.plain)])
    tracked = np.isfinite(ends).all(axis=1)
    shown = correlations(ends[tracked], excerpts.thetas[tracked]).T if names and tracked.sum() > 3 else ()
    return tuple(
        dict.fromkeys([*task.features.chain, *(names[c.argmax()] for c in shown if c.max() > _SHOWS)])
    )


def _regularisation(
    excerpts: Excerpts, features: tuple[str, ...], own: Floats, everything: Floats, kind: str | None
) -> dict[str, Any]:
    settings = excerpts.settings
    options: dict[str, Any] = {"shrink": settings.shrink, "iterations": _ITERATIONS}
    if kind and family(kind).discrete:
        return options | {"dead_zone": default_dead_zone(own)}
    floor = _pooled_variances(features, (everything.var(axis=0) + own.var(axis=0)) / 2) * settings.floor
    # The features that show θ are left sharp, so that they decide it.
    floor[len(excerpts.task.features.chain) :] *= settings.floor
    return options | {"floor": floor * (1 + settings.floor_examples / len(excerpts.task.examples))}


def _pooled_variances(names: tuple[str, ...], variances: Floats) -> Floats:
    """Axes and sides share their variance, since a still one shows only noise."""
    features = [Feature.parse(name) for name in names]
    likeness = np.array([f"{f.point.rpartition('_')[2]} {f.measure.rstrip('xyz')}" for f in features])
    pooled = np.array([variances[likeness == like].mean() for like in likeness])
    positive: Floats = np.maximum(pooled, 1e-6 * pooled.max() + 1e-12)
    return positive


def _views(excerpts: Excerpts, stroke_rows: float) -> tuple[View, ...]:
    settings, features = excerpts.settings, excerpts.task.features
    path = settings.shape_path if excerpts.task.examples[0].shape else settings.path
    return tuple(
        View(
            features=names,
            lags=tuple(dict.fromkeys(min(round(share * stroke_rows), MAX_LAG) for share in shares)),
        )
        for names, shares in ((features.chain, path), (features.context, settings.context))
        if names and shares
    )


def _stillness(excerpts: Excerpts) -> Stillness | None:
    """As still as nearly all examples are, and no stricter than a share of the stroke's size."""
    task, settings = excerpts.task, excerpts.settings
    names = tuple(name for name in task.features.chain if Feature.parse(name).is_pose)
    if task.examples[0].shape and settings.stillness:
        names = tuple(name for name in names if name.endswith(".span"))
        tolerance, noise = np.full(len(names), settings.shape_stillness), task.features.roughness[0]
        return Stillness(
            features=names, rows=settings.earliest_rows, tolerance=tolerance, noise=noise, noise_gain=0
        )
    if not (names and excerpts.hold_rows and settings.stillness):
        return None
    strokes, offsets = (
        excerpts.strokes(excerpts.plain, most=_FITTED),
        np.arange(-excerpts.hold_rows, 0) + settings.firing[1],
    )
    paths = [excerpts.frames(s, names, np.append(s.first - s.last, offsets)) for s in strokes]
    paths = [path for path in paths if np.isfinite(path).all()] or [np.zeros((2, len(names)))]
    size = float(np.median([np.abs(path[-1] - path[0]).max() for path in paths]))
    return Stillness(
        features=names,
        rows=excerpts.hold_rows + settings.settling_rows,
        tolerance=np.maximum(
            np.percentile([np.ptp(path[1:], axis=0) for path in paths], 93, axis=0), settings.stillness * size
        ),
        noise=task.features.roughness[0],
        noise_gain=settings.stillness_noise * size / task.size,
    )


def _best_scores(excerpts: Excerpts, scorer: Scorer, batches: list[Batch]) -> Floats:
    first, last = excerpts.settings.firing
    strokes = excerpts.strokes(*batches, most=_SCORED)
    scored = excerpts.scored(scorer, strokes[:: 1 + len(strokes) // _SCORED], np.arange(first, last + 1))
    scores: Floats = scored[:, :, scorer.plan(excerpts.dataset.columns)[SCORE], 0].max(axis=1).astype(float)
    if not (scores > UNMATCHED).any():
        task = excerpts.task
        raise InputError(
            f"{task.examples[0]}: {task.gesture} is too brief or too poorly tracked to learn from"
        )
    return scores[scores > UNMATCHED]


def fit_outline(excerpts: Excerpts, movement: Floats) -> Outline | None:
    if not (names := excerpts.task.features.outline):
        return None
    columns = excerpts.dataset.locate(names)
    times = np.array([example.outlined for example in excerpts.examples]) + excerpts.dataset.offsets[:, None]
    batches = [excerpts.plain, *excerpts.varied(_SCORED)]
    spans = [b.rows[first : last + 1, columns] for b in batches for first, last in b.row_at(times)][:_SCORED]
    states = int(
        np.clip(np.median([len(rows) for rows in spans]) // _OUTLINE_ROWS_PER_STATE, 1, _OUTLINE_STATES)
    )
    sequences = [frames for rows in spans if len(frames := complete_rows(rows, states))]
    everything = complete_rows(movement[:, columns], 1)
    if not (sequences and len(everything)):
        return None
    # Every gesture gets the same floor, from all movement, so that none gains by being narrow.
    floor = _pooled_variances(names, everything.var(axis=0)) * excerpts.settings.floor
    return Outline(
        features=names, chain=fit(sequences, states=states, floor=floor, iterations=_ITERATIONS // 2)
    )
