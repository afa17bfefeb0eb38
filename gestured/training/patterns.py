"""Fitting the chain and background of a design, with its kind and size chosen by cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from gestured.arrays import Floats
from gestured.errors import InputError
from gestured.hmm import selection
from gestured.hmm.background import Background, fit_background
from gestured.hmm.categorical import default_dead_zone
from gestured.hmm.chain import Chain
from gestured.hmm.em import fit
from gestured.hmm.emissions import family
from gestured.model.model import Pattern
from gestured.motion.feature_names import Feature
from gestured.motion.features import RATE_HZ
from gestured.spotting.outline import outline_frames
from gestured.training.design import Design
from gestured.training.examples import Example
from gestured.training.variation import Copy

_STATES = (4, 6, 8, 10, 12, 15)
#: The largest few sizes that fit the strokes are tried: a short chain spots poorly however well it scores.
_TRIED = 2
_FLOOR = 0.02  # of the variance of like features over all movement
#: A few examples understate how a gesture varies, so the floor rises by this much divided by their number.
_DOUBT = 4.0
_SHRINK = 0.3
_ITERATIONS = 8
_MOST_SEQUENCES = 300
_FEWEST_TO_SPARE = 8
_MOST_FOR_CHOOSING = 40
_FEWEST_FOR_NEURAL, _FEWEST_FOR_CATEGORICAL = 15, 8
#: A neural chain costs more to run, so it must leave at most this share of a linear one's error.
_WORTHWHILE = 0.8
#: A categorical chain must gain this many nats a frame over its background to be worth having.
_CATEGORICAL_GAIN = 1.0
_BACKGROUND_FRAMES = 4000


class Fitted(NamedTuple):
    pattern: Pattern
    #: What kind it is, and why.
    why: str
    #: For each example, the pattern as it would be without that example's person. Or the pattern itself,
    #: if there is no θ to read or too few examples to spare any.
    unseen: list[Pattern]


def fit_pattern(design: Design, copies: Sequence[Copy], kind: str | None, states: int | None) -> Fitted:
    """`copies[0]` is the plain one."""
    fitter, why = _choose_kind(design, copies, kind)
    sizes = fitter.choose_sizes(states)
    chain = fitter.fit(design.examples, sizes)
    pattern = Pattern(
        arm=design.arm,
        features=fitter.features,
        stride=design.stride,
        chain=chain,
        background=fitter.background(chain),
        context=design.features + design.extras,
        lags=design.lags,
    )
    unseen = [pattern] * len(design.examples)
    if len(chain.bounds) and len(unseen) >= _FEWEST_TO_SPARE:
        folds = selection.assign_folds(len(unseen), [example.take.subject for example in design.examples])
        for fold in np.unique(folds):
            others = fitter.fit(list(compress(design.examples, folds != fold)), sizes)
            without = pattern.model_copy(update={"chain": replace(others, bounds=chain.bounds)})
            unseen = [without if held else kept for kept, held in zip(unseen, folds == fold, strict=True)]
    return Fitted(pattern, f"{fitter.kind} with {pattern.states} states, {why}", unseen)


def sequence(copy: Copy, example: Example, features: tuple[str, ...], stride: int, shortest: int) -> Floats:
    """An example's stroke as a chain sees it, slowed down if it has fewer than `shortest` frames."""
    first, last = copy.row_at([example.start, example.end])
    rows = outline_frames(copy.rows[first : last + 2, copy.columns(features)], shortest * stride)
    return rows[::-stride][::-1]


class _Fitter:
    def __init__(self, design: Design, copies: Sequence[Copy], kind: str) -> None:
        self.kind, self._design, self._copies = kind, design, copies
        self._parametric = bool(len(design.examples[0].theta))
        discrete = family(kind).discrete
        if discrete and self._parametric:
            raise InputError(
                f"{design.gesture} has parameters, which a {kind} model cannot carry; use linear or neural"
            )
        velocities = tuple(name for name in design.features if Feature.parse(name).is_velocity)[:6]
        self.features = velocities if discrete else design.features
        frames = copies[0].rows[:, copies[0].columns(self.features)]
        frames = frames[np.isfinite(frames).all(axis=1)]
        self._frames = frames[:: 1 + len(frames) // _BACKGROUND_FRAMES].astype(np.float64)
        lengths = [example.duration / design.stride * RATE_HZ for example in design.examples]
        self._candidates = [n for n in _STATES if n <= max(0.7 * np.median(lengths), _STATES[0])][-_TRIED:]
        trial = design.examples[:: 1 + len(design.examples) // _MOST_FOR_CHOOSING]
        self._trial = [example for example in trial if len(sequence(copies[0], example, self.features, 1, 1))]
        if not self._trial:
            raise InputError(f"{trial[0]}: {design.gesture} is too poorly tracked to learn from")
        strokes = np.concatenate(self._sequences(self._trial, copies[:1], 1)[0])
        self._options: dict[str, Any] = {"kind": kind, "shrink": _SHRINK, "iterations": _ITERATIONS}
        if discrete:
            self._options["dead_zone"] = default_dead_zone(strokes)
        else:
            floor = variance_floor(self.features, (self._frames.var(axis=0) + strokes.var(axis=0)) / 2)
            self._options["floor"] = floor * (1 + _DOUBT / len(design.examples))

    def choose_sizes(self, states: int | None) -> dict[str, Any]:
        candidates = {"states": [states] if states else self._candidates}
        if self.kind == "neural":
            candidates["hidden"] = list(selection.HIDDEN[:3])
        sequences, thetas, _ = self._sequences(self._trial, self._copies[:1], max(candidates["states"]))
        return selection.choose(sequences, thetas, candidates, groups=self._groups(), **self._options).options

    def fit(self, examples: Sequence[Example], sizes: dict[str, Any]) -> Chain:
        # Variation changes what θ would have been, so a parametric chain learns from the takes as they are.
        wanted = 1 if self._parametric else 1 + _MOST_SEQUENCES // len(examples)
        sequences, thetas, _ = self._sequences(examples, self._copies[:wanted], sizes["states"])
        return fit(sequences, thetas, **sizes, **self._options)

    def background(self, chain: Chain) -> Background:
        return fit_background(self._frames, chain.emissions, floor=self._options.get("floor"))

    def held_out(self) -> float:
        """θ's error as a share of its range or, with no θ, the gain over the background in nats per frame."""
        states, copies = self._candidates[0], self._copies[: 1 if self._parametric else 2]
        folds = selection.assign_folds(len(self._trial), self._groups())
        sequences, thetas, owners = self._sequences(self._trial, copies, states)
        losses = selection.held_out_losses(sequences, thetas, folds[owners], states=states, **self._options)
        if self._parametric:
            return float(np.median(losses))
        background = self.background(fit(sequences, thetas, states=states, **self._options))
        return float(np.median(-losses - [background.log_likelihoods(x).mean() for x in sequences]))

    def _groups(self) -> list[str]:
        return [example.take.subject for example in self._trial]

    def _sequences(
        self, examples: Sequence[Example], copies: Sequence[Copy], shortest: int
    ) -> tuple[list[Floats], Floats, list[int]]:
        """Those that are tracked, with the θ and the index of the example that each is from."""
        found = [
            (rows, example.theta, index)
            for copy in copies
            for index, example in enumerate(examples)
            if len(rows := sequence(copy, example, self.features, self._design.stride, shortest))
        ]
        sequences, thetas, owners = zip(*found, strict=True)
        return list(sequences), np.array(thetas), list(owners)


def _choose_kind(design: Design, copies: Sequence[Copy], asked: str | None) -> tuple[_Fitter, str]:
    thetas = np.array([example.theta for example in design.examples])
    if asked == "neural" and not thetas.size:
        return _Fitter(design, copies, "linear"), "which is what neural comes to with no parameter"
    if asked:
        return _Fitter(design, copies, asked), "as asked"
    linear = _Fitter(design, copies, "linear")
    if thetas.size and not np.ptp(thetas, axis=0).any():
        return linear, "since θ never varies"
    if len(thetas) < (_FEWEST_FOR_NEURAL if thetas.size else _FEWEST_FOR_CATEGORICAL):
        return linear, "since there are too few examples to compare kinds"
    return _for_theta(linear, design, copies) if thetas.size else _for_shape(linear, design, copies)


def _for_theta(linear: _Fitter, design: Design, copies: Sequence[Copy]) -> tuple[_Fitter, str]:
    neural = _Fitter(design, copies, "neural")
    ours, theirs = linear.held_out(), neural.held_out()
    why = f"since held-out θ errs by {ours:.1%} of its range with linear and {theirs:.1%} with neural"
    return (neural, why) if theirs < _WORTHWHILE * ours else (linear, f"{why}, which must gain a fifth")


def _for_shape(linear: _Fitter, design: Design, copies: Sequence[Copy]) -> tuple[_Fitter, str]:
    """A categorical chain knows only directions, so it is for when positions do not carry over."""
    ours = linear.held_out()
    why = f"since held-out examples gain {ours:.1f} nats a frame over the background with linear"
    if ours > 0:
        return linear, why
    categorical = _Fitter(design, copies, "categorical")
    theirs = categorical.held_out()
    return categorical if theirs > _CATEGORICAL_GAIN else linear, f"{why} and {theirs:.1f} with categorical"


def variance_floor(names: tuple[str, ...], variances: Floats) -> Floats:
    """The least variance of each feature. Axes and sides share theirs, since a still one shows only noise."""
    features = [Feature.parse(name) for name in names]
    likeness = np.array([f"{f.point.rpartition('_')[2]} {f.is_velocity}" for f in features])
    pooled = np.array([variances[likeness == like].mean() for like in likeness])
    floor: Floats = _FLOOR * np.maximum(pooled, 1e-6 * pooled.max() + 1e-12)
    return floor
