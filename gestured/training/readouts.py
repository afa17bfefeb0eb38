"""Fitting how θ is read from a stroke, and from the pose that is held after it."""

from collections.abc import Sequence

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.model.model import SPANS, HeldPose, Pattern, Readout
from gestured.motion.feature_names import Feature
from gestured.spotting.readout import stroke_inputs
from gestured.spotting.scanner import UNMATCHED
from gestured.training.design import Design
from gestured.training.examples import Example
from gestured.training.regression import Samples, regress
from gestured.training.rehearsal import rehearse
from gestured.training.timing import timing_of
from gestured.training.variation import Copy

_FIRING_OFFSETS = (-2, 0, 1, 4)  # from the first row on which it should fire
_HOLDING_OFFSETS = (3, 6, 9)
_FOLDS = 6
#: Guesses at what matters: the weight of spans other than the best, and the power of each input's relevance.
_EMPHASES = ((0.0, 8), (0.1, 0), (0.5, 2), (0.5, 32), (0.0, 32))
#: The best span is the newest six rows, unless another leaves less than this share of its error.
_STEADY_SPAN, _CLEARLY_BETTER = 1, 0.8
#: Depending on the source's origin is fragile, so it must cut the error to this share.
_PLACE_WORTHWHILE = 0.6
_MOST_POSES = 64
_HOLD_RADIUS = 0.25  # of the distance from where a stroke starts to where it ends


def fit_readouts(
    design: Design, unseen: Sequence[Pattern], plain: Copy
) -> tuple[tuple[Readout, ...], Floats]:
    """The readouts, and each example's held-out error under the first that can read it (else NaN).

    Each example is aligned by its entry in `unseen`. A chain reads its own examples too well, and the
    regression would trust it too much.
    """
    examples = design.examples
    if not (d := len(examples[0].theta)):
        return (), np.empty((len(examples), 0))
    owners = np.repeat(np.arange(len(examples)), len(_FIRING_OFFSETS))
    offsets = [timing_of(examples[0]).fire[0] + offset for offset in _FIRING_OFFSETS]
    aligned = {}
    for pattern in {id(pattern): pattern for pattern in unseen}.values():
        own = [example for example, its in zip(examples, unseen, strict=True) if its is pattern]
        for example, rehearsal in zip(own, rehearse(pattern, own, [plain]), strict=True):
            aligned[example] = [(rehearsal.end + offset, *rehearsal.aligned(offset)) for offset in offsets]
    moments = [moment for example in examples for moment in aligned[example]]
    matched = np.array([score > UNMATCHED for _, score, _, _ in moments])
    readouts, errors = [], np.full((len(owners), d), np.nan)
    for features in design.readings:
        columns, last = np.array(plain.columns(features)), len(plain.rows) - 1
        inputs = np.array(
            [stroke_inputs(plain.rows, min(row, last), columns, *found) for row, _, *found in moments]
        )
        usable = matched & np.isfinite(inputs).all(axis=1)
        if usable.any():
            readout, error = _stroke_readout(features, _samples(examples, owners[usable], inputs[usable]), d)
            readouts.append(readout)
            errors[usable] = np.where(np.isnan(errors[usable]), error, errors[usable])
    return tuple(readouts), errors[_FIRING_OFFSETS.index(0) :: len(_FIRING_OFFSETS)]


def fit_held_pose(design: Design, plain: Copy, stroke_sd: Floats) -> HeldPose | None:
    """None unless the gesture ends away from where it began, in a pose that tells θ."""
    features = _static(design.features)
    if not features:
        return None
    starts, ends = (
        plain.row_at([getattr(e, moment) for e in design.examples]) for moment in ("start", "end")
    )
    before, after = (
        plain.rows[rows][:, plain.columns(features)].astype(np.float64) for rows in (starts, ends)
    )
    tracked = np.isfinite(before + after).all(axis=1)
    if not tracked.any():
        return None
    before, after = before[tracked], after[tracked]
    radius = _HOLD_RADIUS * float(np.median(np.linalg.norm(after - before, axis=1)))
    poses = _typical(after, radius)
    if not radius or np.median(_gaps(before, poses)) < 1.5 * radius:
        return None
    readouts = tuple(filter(None, (_pose_readout(design, plain, ends, _static(r)) for r in design.readings)))
    if not readouts or (readouts[0].sd > 2.5 * stroke_sd).any():
        return None
    return HeldPose(features=features, poses=poses, radius=radius, readouts=readouts)


def _static(features: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in features if not Feature.parse(name).is_velocity)


def _samples(examples: Sequence[Example], owners: Ints, inputs: Floats) -> Samples:
    """Held out by person, or by example when there is only one person."""
    people = np.unique([examples[k].take.subject for k in owners], return_inverse=True)[1]
    groups = people if people.any() else np.unique(owners, return_inverse=True)[1]
    return Samples(inputs, np.array([examples[k].theta for k in owners]), groups % _FOLDS)


def _stroke_readout(features: tuple[str, ...], samples: Samples, d: int) -> tuple[Readout, Floats]:
    placeless = np.array([not Feature.parse(name).is_place for name in features], np.float64)
    free = _fit_stroke(features, samples, d, placeless)
    if placeless.all():
        return free
    placed = _fit_stroke(features, samples, d, np.ones(len(features)))
    return placed if (placed[0].sd < _PLACE_WORTHWHILE * free[0].sd).all() else free


def _fit_stroke(
    features: tuple[str, ...], samples: Samples, d: int, allowed: Floats
) -> tuple[Readout, Floats]:
    def emphasis(span: int, others: float) -> Floats:
        weights = np.where(np.arange(SPANS) == span, 1, others)
        return np.concatenate([np.full(d, others), np.outer(weights, allowed).ravel()])

    def columns(span: int) -> Ints:
        return d + span * len(features) + np.arange(len(features))

    residuals = np.array([_residual(samples, columns(span)[allowed > 0]) for span in range(SPANS)])
    residuals[_STEADY_SPAN] *= _CLEARLY_BETTER
    span, relevance = int(residuals.argmin()), _relevance(samples)
    engine_alone = np.concatenate([np.ones(d), np.zeros(SPANS * len(features))])
    emphases = [*(emphasis(span, others) * relevance**power for others, power in _EMPHASES), engine_alone]
    return regress(features, samples, columns(span), emphases)


def _relevance(samples: Samples) -> Floats:
    """Each input's best correlation with a parameter, as a share of the best that any input has with it."""
    inputs, thetas = ((v - v.mean(axis=0)) / np.maximum(v.std(axis=0), 1e-12) for v in samples[:2])
    correlations = np.abs(inputs.T @ thetas) + 1e-12
    relevance: Floats = (correlations / correlations.max(axis=0)).max(axis=1)
    return relevance


def _residual(samples: Samples, columns: Ints) -> float:
    """How much of θ a plain linear fit on these inputs leaves unexplained."""
    terms = np.column_stack([np.ones(len(samples.inputs)), samples.inputs[:, columns]])
    errors = terms @ np.linalg.lstsq(terms, samples.thetas)[0] - samples.thetas
    return float(np.abs(errors / np.maximum(samples.thetas.std(axis=0), 1e-12)).mean())


def _pose_readout(design: Design, plain: Copy, ends: Ints, features: tuple[str, ...]) -> Readout | None:
    rows = np.minimum(np.add.outer(ends, _HOLDING_OFFSETS).ravel(), len(plain.rows) - 1)
    inputs = plain.rows[rows][:, plain.columns(features)].astype(np.float64)
    usable = np.isfinite(inputs).all(axis=1)
    if not (features and usable.any()):
        return None
    samples = _samples(design.examples, np.flatnonzero(usable) // len(_HOLDING_OFFSETS), inputs[usable])
    placeless = np.array([not Feature.parse(name).is_place for name in features], np.float64)
    return regress(
        features, samples, np.arange(len(features)), [placeless, placeless * _relevance(samples) ** 8]
    )[0]


def _gaps(points: Floats, poses: Floats) -> Floats:
    gaps: Floats = np.linalg.norm(points[:, None] - poses, axis=2).min(axis=1)
    return gaps


def _typical(poses: Floats, radius: float) -> Floats:
    """A few poses that cover the rest, without the strays, which may be a hand at rest."""
    if len(poses) >= 20:
        crowding = np.array([np.partition(np.linalg.norm(poses - pose, axis=1), 3)[3] for pose in poses])
        poses = poses[crowding <= np.percentile(crowding, 95)]
    chosen, gaps = [0], _gaps(poses, poses[:1])
    while len(chosen) < _MOST_POSES and gaps.max() > radius / 3:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, _gaps(poses, poses[chosen[-1:]]))
    return poses[chosen]
