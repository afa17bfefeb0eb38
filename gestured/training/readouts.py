"""Fitting how θ is read, from a whole stroke and from a held pose."""

from collections.abc import Sequence

import numpy as np

from gestured.model.model import SPANS, Readout
from gestured.motion.feature_names import Feature
from gestured.spotting.evidence import alignment
from gestured.spotting.readout import stroke_inputs
from gestured.spotting.scanner import UNMATCHED
from gestured.support.arrays import Bools, Floats, Ints
from gestured.training.chains import Fitted
from gestured.training.excerpts import Excerpts, Stroke
from gestured.training.regression import Observations, regress

#: The rows after a stroke's last on which θ is read, as a detection may come on any of them.
_OFFSETS = np.array([-1, 1, 3, 6])
_NOISY_STROKES = 200
_FOLDS = 6
#: The span of the newest six rows, in `spotting.readout`.
_STEADY_SPAN = 1
#: Depending on the source's origin is fragile, so it must cut the error to this share, from over this share
#: of θ's range.
_PLACE_WORTHWHILE, _CLOSE_ENOUGH = 0.6, 0.1


class ReadoutFitter:
    """Readouts are fitted to the examples as they are. Noisy copies show what rough tracking does to them."""

    def __init__(self, excerpts: Excerpts) -> None:
        self._excerpts = excerpts
        noisy = excerpts.varied(_NOISY_STROKES, reshaped=False)
        self._strokes = excerpts.strokes(excerpts.plain) + excerpts.strokes(*noisy, most=_NOISY_STROKES)
        self._owners = np.repeat([stroke.example for stroke in self._strokes], len(_OFFSETS))
        self._roughness = np.nan_to_num(self._frames(excerpts.task.features.roughness))

    def for_strokes(self, fitted: Fitted) -> tuple[tuple[Readout, ...], Floats]:
        """The readouts, and each example's held-out error under the first that can read it (else NaN)."""
        excerpts, (detector, scorer, _) = self._excerpts, fitted
        plan, scores = scorer.plan(excerpts.dataset.columns), excerpts.scored(scorer, self._strokes, _OFFSETS)
        moments = [
            (stroke, k, alignment(detector, plan, results))
            for stroke, own in zip(self._strokes, scores, strict=True)
            for k, results in zip(_OFFSETS, own, strict=True)
        ]
        matched = np.array([match.score > UNMATCHED for *_, match in moments])
        readouts, errors = [], np.full(excerpts.thetas.shape, np.nan)
        for features in excerpts.task.features.readouts:
            columns = excerpts.dataset.locate(features)
            inputs = np.array(
                [stroke_inputs(s.batch.rows, _row(s, k), columns, match) for s, k, match in moments]
            )
            if observations := self._observations(np.where(matched[:, None], inputs, np.nan)):
                readout, error = self._stroke_readout(features, observations)
                readouts.append(readout)
                read = observations.owners[observations.plain]
                errors[read] = np.where(np.isnan(errors[read]), error, errors[read])
        return tuple(readouts), errors

    def for_poses(self) -> tuple[Readout, ...]:
        readouts = []
        for names in self._excerpts.task.features.readouts:
            features = tuple(name for name in names if Feature.parse(name).is_pose)
            if features and (observations := self._observations(self._frames(features))):
                everything = np.arange(len(features))
                readouts.append(self._regress(features, observations, everything, everything >= 0)[0])
        return tuple(readouts)

    def _frames(self, names: tuple[str, ...]) -> Floats:
        return np.concatenate([self._excerpts.frames(stroke, names, _OFFSETS) for stroke in self._strokes])

    def _observations(self, inputs: Floats) -> Observations | None:
        """Held out by person, or by example when there is only one person."""
        examples = self._excerpts.examples
        plain, usable = (
            np.arange(len(inputs)) < len(examples) * len(_OFFSETS),
            np.isfinite(inputs).all(axis=1),
        )
        usable &= np.isin(self._owners, self._owners[usable & plain])
        if not usable.any():
            return None
        owners = self._owners[usable]
        people: dict[str, int] = {}
        groups = np.array([people.setdefault(examples[k].take.subject, len(people)) for k in owners])
        folds = (groups if groups.any() else np.unique(owners, return_inverse=True)[1]) % _FOLDS
        thetas = self._excerpts.thetas[owners]
        return Observations(inputs[usable], thetas, self._roughness[usable], owners, folds, plain[usable])

    def _stroke_readout(
        self, features: tuple[str, ...], observations: Observations
    ) -> tuple[Readout, Floats]:
        """It sees any places in the room only from where the stroke ends, if that will do."""
        d = observations.thetas.shape[1]
        spans = d + np.arange(SPANS * len(features)).reshape(SPANS, -1)
        places = np.array([Feature.parse(name).is_place for name in features])
        favoured = np.full(d + spans.size, not (self._excerpts.hold_rows or self._excerpts.examples[0].shape))
        favoured[:d] = favoured[spans[_STEADY_SPAN]] = True
        placed = self._regress(features, observations, spans[_STEADY_SPAN], favoured)
        if not places.any():
            return placed
        inputs, ends, earlier = observations.inputs.copy(), spans[0, places], spans[1:, places]
        inputs[:, spans[:, places]] -= inputs[:, None, ends]
        readout, errors = self._regress(
            features, observations._replace(inputs=inputs), spans[_STEADY_SPAN, ~places], favoured
        )
        vague = readout.sd > _CLOSE_ENOUGH * np.ptp(observations.thetas, axis=0)
        if (vague & (placed[0].sd < _PLACE_WORTHWHILE * readout.sd)).any():
            return placed
        # The subtraction is linear, so it folds into the weights of the end's inputs, which were all zero.
        linear = readout.linear.copy()
        linear[:, ends] = -(linear[:, earlier] / readout.scale[earlier]).sum(axis=1)
        return readout.model_copy(update={"linear": linear}), errors

    def _regress(
        self, features: Sequence[str], observations: Observations, curved: Ints, favoured: Bools
    ) -> tuple[Readout, Floats]:
        return regress(
            tuple(features),
            self._excerpts.task.features.roughness,
            observations,
            curved,
            favoured,
            self._excerpts.settings,
        )


def _row(stroke: Stroke, offset: int) -> int:
    return min(stroke.last + int(offset), len(stroke.batch.rows) - 1)
