"""Choose the size of a model by cross-validation."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.checks import known_thetas
from gestured.hmm.em import fit, recognise_all
from gestured.support.arrays import Floats, Ints

STATES = (2, 3, 4, 6, 8, 12, 16)
HIDDEN = (4, 6, 10, 16)
_FOLDS = 4


class Choice(NamedTuple):
    #: The winning value of each option, ready to pass to `fit`.
    options: dict[str, Any]
    #: Every combination that was tried, with its mean held-out loss. Empty if there was nothing to hold out.
    trials: list[tuple[dict[str, Any], float]]


def choose(
    sequences: Iterable[ArrayLike],
    thetas: ArrayLike | None,
    candidates: Mapping[str, Sequence[Any]],
    *,
    groups: ArrayLike | None = None,
    **options: Any,
) -> Choice:
    """The best value of each option of `fit` in `candidates`, such as `{"hidden": HIDDEN}`.

    Options are settled one after another, from the middle of each list, which should run from the simplest
    model to the richest. The simplest within one standard error of the best wins. The loss is the error in
    θ as a share of its range or, with no θ that varies, minus the log-likelihood per frame. Sequences with
    the same entry in `groups`, such as one person's, are held out together. `options` go to `fit`.
    """
    if not candidates:
        return Choice({}, [])
    batch = Batch.of(sequences)
    examples = batch.split(batch.frames)
    known = known_thetas(thetas, len(examples))
    folds = assign_folds(len(examples), groups)
    chosen = {name: values[len(values) // 2] for name, values in candidates.items()}
    trials: list[tuple[dict[str, Any], float]] = []
    losses_of = cache(lambda *values: held_out_losses(examples, known, folds, **options, **dict(values)))
    for name, values in candidates.items():
        if len(values) > 1 and len(examples) > 1:
            tried = [{**chosen, name: value} for value in values]
            losses = np.array([losses_of(*one.items()) for one in tried])
            trials += zip(tried, losses.mean(axis=1).tolist(), strict=True)
            chosen = tried[_simplest_good(losses)]
    return Choice(chosen, trials)


def assign_folds(examples: int, groups: ArrayLike | None) -> Ints:
    """The fold of each example. With fewer than two groups, examples are dealt out one by one."""
    if groups is not None and np.shape(groups) != (examples,):
        raise InputError(f"groups has shape {np.shape(groups)}, expected one entry for each of {examples}")
    members = np.zeros(1, np.int64) if groups is None else np.unique(groups, return_inverse=True)[1]
    # Shuffled, since examples often cycle through a few values of θ.
    return (members if members.any() else np.random.default_rng(0).permutation(examples)) % _FOLDS


def held_out_losses(examples: list[Floats], thetas: Floats, folds: Ints, **options: Any) -> Floats:
    """Each example's loss, (K,), under a chain trained on the other folds."""
    losses, ranges = np.empty(len(examples)), np.ptp(thetas, axis=0)
    varies = ranges > 0
    for fold in np.unique(folds):
        held, kept = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        chain = fit([examples[k] for k in kept], thetas[kept], **options)
        for k, found in zip(held, recognise_all(chain, [examples[k] for k in held]), strict=True):
            error = np.abs(found.theta - thetas[k])[varies] / ranges[varies]
            losses[k] = error.mean() if varies.any() else -found.log_likelihood / len(examples[k])
    return losses


def _simplest_good(losses: Floats) -> int:
    """The first row of `losses` (candidates, K) within a paired standard error of the best."""
    # An example that a candidate finds impossible counts as very bad, which leaves the sums finite.
    losses = np.minimum(losses, 1e100)
    excess = losses - losses[losses.mean(axis=1).argmin()]
    # A few extreme losses would inflate the usual standard error until any candidate passed. So it is taken
    # from the mean absolute excess, which for a normal variable is √(2/π) deviations.
    standard_error = 1.25 * np.abs(excess).mean(axis=1) / np.sqrt(losses.shape[1])
    return int(np.argmax(excess.mean(axis=1) <= standard_error))
