"""Fitting how θ is read from a stroke."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.model.model import SPANS, Pattern, Readout
from gestured.motion.feature_names import Feature
from gestured.spotting.evidence import Alignment
from gestured.spotting.readout import stroke_inputs
from gestured.spotting.scanner import UNMATCHED
from gestured.training.copies import Copy
from gestured.training.design import Design
from gestured.training.examples import Example
from gestured.training.regression import Samples, regress, relevance
from gestured.training.rehearsal import rehearse
from gestured.training.timing import LATEST_ROWS, timing_of

_FIRING_OFFSETS = (-2, 0, 1, 4)  # from the first row on which it should fire
_FOLDS = 6
#: Guesses at what matters: the weight of spans other than the best, and the power of each input's relevance.
_EMPHASES = ((0.0, 8), (0.1, 0), (0.5, 2), (0.5, 32), (0.0, 32))
#: The best span is the newest six rows, unless another leaves less than this share of its error.
_STEADY_SPAN, _CLEARLY_BETTER = 1, 0.8
#: Depending on the source's origin is fragile, so it must cut the error to this share.
_PLACE_WORTHWHILE = 0.6
#: Nor is it worth the risk if displacements give θ to within this share of its range.
_CLOSE_ENOUGH = 0.1


class _Moment(NamedTuple):
    """A row on which an example might fire."""

    row: int
    alignment: Alignment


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
    moments = _moments(examples, unseen, plain)
    matched = np.array([moment.alignment.score > UNMATCHED for moment in moments])
    readouts, errors = [], np.full((len(owners), d), np.nan)
    for features in design.readings:
        columns = np.array(plain.columns(features))
        inputs = np.array([stroke_inputs(plain.rows, row, columns, alignment) for row, alignment in moments])
        usable = matched & np.isfinite(inputs).all(axis=1)
        if usable.any():
            readout, error = _stroke_readout(
                features, samples_of(examples, owners[usable], inputs[usable]), d
            )
            readouts.append(readout)
            errors[usable] = np.where(np.isnan(errors[usable]), error, errors[usable])
    return tuple(readouts), errors[_FIRING_OFFSETS.index(0) :: len(_FIRING_OFFSETS)]


def placeless(features: tuple[str, ...]) -> Floats:
    """1 for each feature that does not depend on the source's origin, and 0 for the others."""
    return np.array([not Feature.parse(name).is_place for name in features], np.float64)


def samples_of(examples: Sequence[Example], owners: Ints, inputs: Floats) -> Samples:
    """Held out by person, or by example when there is only one person."""
    people = np.unique([examples[k].take.subject for k in owners], return_inverse=True)[1]
    groups = people if people.any() else np.unique(owners, return_inverse=True)[1]
    return Samples(inputs, np.array([examples[k].theta for k in owners]), groups % _FOLDS)


def _moments(examples: Sequence[Example], unseen: Sequence[Pattern], plain: Copy) -> list[_Moment]:
    """For each example in turn, one for each of `_FIRING_OFFSETS`."""
    first = timing_of(examples[0]).fire[0]
    offsets = [min(first + offset, LATEST_ROWS) for offset in _FIRING_OFFSETS]
    moments = {}
    for pattern in {id(pattern): pattern for pattern in unseen}.values():
        own = [example for example, its in zip(examples, unseen, strict=True) if its is pattern]
        for example, rehearsal in zip(own, rehearse(pattern, own, [plain]), strict=True):
            moments[example] = [
                _Moment(min(rehearsal.end + offset, len(plain.rows) - 1), rehearsal.aligned(offset))
                for offset in offsets
            ]
    return [moment for example in examples for moment in moments[example]]


def _stroke_readout(features: tuple[str, ...], samples: Samples, d: int) -> tuple[Readout, Floats]:
    allowed, everything = placeless(features), np.ones(len(features))
    if allowed.all():
        return _fit_stroke(features, samples, d, everything, everything)
    displaced = _fit_displacements(features, samples, d)
    if (displaced[0].sd < _CLOSE_ENOUGH * np.ptp(samples.thetas, axis=0)).all():
        return displaced
    free, placed = (_fit_stroke(features, samples, d, used, everything) for used in (allowed, everything))
    return placed if (placed[0].sd < _PLACE_WORTHWHILE * free[0].sd).all() else free


def _fit_displacements(features: tuple[str, ...], samples: Samples, d: int) -> tuple[Readout, Floats]:
    """A readout that sees each place only from where the stroke ends, and so reads alike anywhere."""
    places = np.flatnonzero(placeless(features) == 0)
    columns = d + len(features) * np.arange(SPANS)[:, None] + places
    ends = columns[0]
    inputs = samples.inputs.copy()
    inputs[:, columns] -= inputs[:, None, ends]
    readout, errors = _fit_stroke(
        features, samples._replace(inputs=inputs), d, np.ones(len(features)), placeless(features)
    )
    # The subtraction is linear, so it folds into the weights of the end's own inputs, which were all zero.
    linear = readout.linear.copy()
    linear[:, ends] = -(linear[:, columns[1:]] / readout.scale[columns[1:]]).sum(axis=1)
    return readout.model_copy(update={"linear": linear}), errors


def _fit_stroke(
    features: tuple[str, ...], samples: Samples, d: int, allowed: Floats, may_multiply: Floats
) -> tuple[Readout, Floats]:
    def emphasis(span: int, others: float) -> Floats:
        weights = np.where(np.arange(SPANS) == span, 1, others)
        return np.concatenate([np.full(d, others), np.outer(weights, allowed).ravel()])

    def columns(span: int) -> Ints:
        return d + span * len(features) + np.arange(len(features))

    residuals = np.array([_residual(samples, columns(span)[allowed > 0]) for span in range(SPANS)])
    residuals[_STEADY_SPAN] *= _CLEARLY_BETTER
    span, relevant = int(residuals.argmin()), relevance(samples)
    engine_alone = np.concatenate([np.ones(d), np.zeros(SPANS * len(features))])
    emphases = [emphasis(span, others) * relevant**power for others, power in _EMPHASES]
    if len(samples.thetas) <= 2 * len(_FIRING_OFFSETS):
        emphases = []  # Any input fits two examples perfectly, noise included.
    return regress(features, samples, columns(span)[may_multiply > 0], [*emphases, engine_alone])


def _residual(samples: Samples, columns: Ints) -> float:
    """How much of θ a plain linear fit on these inputs leaves unexplained."""
    terms = np.column_stack([np.ones(len(samples.inputs)), samples.inputs[:, columns]])
    errors = terms @ np.linalg.lstsq(terms, samples.thetas)[0] - samples.thetas
    return float(np.abs(errors / np.maximum(samples.thetas.std(axis=0), 1e-12)).mean())
