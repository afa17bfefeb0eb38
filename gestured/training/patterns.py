"""Fitting the chain and background of a design, with its kind and size chosen by cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from gestured.hmm import selection
from gestured.model.model import Pattern
from gestured.training.chains import ChainFitter
from gestured.training.copies import Copy
from gestured.training.design import Design
from gestured.training.examples import Example

_FEWEST_TO_SPARE = 8
_FEWEST_FOR_NEURAL, _FEWEST_FOR_CATEGORICAL = 15, 8
#: A neural chain costs more to run, so it must leave at most this share of a linear one's error.
_WORTHWHILE = 0.8
#: A categorical chain must gain this many nats a frame over its background to be worth having.
_CATEGORICAL_GAIN = 1.0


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
    unseen = _unseen(pattern, design.examples, fitter, sizes)
    return Fitted(pattern, f"{fitter.kind} with {pattern.states} states, {why}", unseen)


def _unseen(
    pattern: Pattern, examples: Sequence[Example], fitter: ChainFitter, sizes: dict[str, Any]
) -> list[Pattern]:
    bounds = pattern.chain.bounds
    if not len(bounds) or len(examples) < _FEWEST_TO_SPARE:
        return [pattern] * len(examples)
    folds = selection.assign_folds(len(examples), [example.take.subject for example in examples])
    without = {}
    for fold in np.unique(folds):
        chain = fitter.fit(list(compress(examples, folds != fold)), sizes)
        without[fold] = pattern.model_copy(update={"chain": replace(chain, bounds=bounds)})
    return [without[fold] for fold in folds]


def _choose_kind(design: Design, copies: Sequence[Copy], asked: str | None) -> tuple[ChainFitter, str]:
    thetas = np.array([example.theta for example in design.examples])
    if asked == "neural" and not thetas.size:
        return ChainFitter(design, copies, "linear"), "which is what neural comes to with no parameter"
    if asked:
        return ChainFitter(design, copies, asked), "as asked"
    linear = ChainFitter(design, copies, "linear")
    if thetas.size and not np.ptp(thetas, axis=0).any():
        return linear, "since θ never varies"
    if len(thetas) < (_FEWEST_FOR_NEURAL if thetas.size else _FEWEST_FOR_CATEGORICAL):
        return linear, "since there are too few examples to compare kinds"
    return _for_theta(linear, design, copies) if thetas.size else _for_shape(linear, design, copies)


def _for_theta(linear: ChainFitter, design: Design, copies: Sequence[Copy]) -> tuple[ChainFitter, str]:
    neural = ChainFitter(design, copies, "neural")
    ours, theirs = linear.theta_error(), neural.theta_error()
    why = f"since held-out θ errs by {ours:.1%} of its range with linear and {theirs:.1%} with neural"
    return (neural, why) if theirs < _WORTHWHILE * ours else (linear, f"{why}, which must gain a fifth")


def _for_shape(linear: ChainFitter, design: Design, copies: Sequence[Copy]) -> tuple[ChainFitter, str]:
    """A categorical chain knows only directions, so it is for when positions do not carry over."""
    ours = linear.gain()
    why = f"since held-out examples gain {ours:.1f} nats a frame over the background with linear"
    if ours > 0:
        return linear, why
    categorical = ChainFitter(design, copies, "categorical")
    theirs = categorical.gain()
    return categorical if theirs > _CATEGORICAL_GAIN else linear, f"{why} and {theirs:.1f} with categorical"
