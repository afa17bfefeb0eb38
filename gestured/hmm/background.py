"""A mixture that describes movement in general, against which a gesture's likelihood is compared."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.checks import count, distribution, finite, set_fields
from gestured.hmm.em import MAX_STATES, has_converged
from gestured.hmm.emissions import Emissions, Settings
from gestured.hmm.gaussian import default_floor
from gestured.hmm.initialisation import clusters
from gestured.hmm.linear import LinearGaussian
from gestured.hmm.probability import log, normalised, softmax
from gestured.support.arrays import Floats

_NO_THETA = np.empty((1, 0))
#: A background only has to cover the data. Further iterations move its components without improving that.
_ITERATIONS, _TOLERANCE = 12, 3e-3


@dataclass(frozen=True, eq=False)
class Background:
    """`weights` (K,), and `emissions` with one state per component and no parameter."""

    weights: Floats
    emissions: Emissions

    def __post_init__(self) -> None:
        components, _, parameters = self.emissions.shape
        if parameters:
            raise InputError(f"a background has no parameters, but its emissions have {parameters}")
        set_fields(self, weights=distribution("weights", self.weights, components))

    def log_likelihoods(self, x: ArrayLike) -> Floats:
        """log p(x_t), (T,), for `x` (T, D)."""
        return softmax(self.emissions.log_likelihoods(x) + log(self.weights))[1]


def fit_background(frames: ArrayLike, like: Emissions, components: int = 8, **settings: Any) -> Background:
    """A mixture over `frames` (T, D) whose likelihoods can be compared with those of `like`.

    For discrete emissions it has the same symbols and one component, since a mixture of such would be no
    more than one. `settings` are the fields of `Settings`.
    """
    batch, chosen = Batch.of([finite("frames", frames, "T", like.shape[1])]), Settings(**settings)
    if like.discrete:
        everything = np.ones((len(batch.frames), 1))
        return Background(np.ones(1), like.estimate(batch, _NO_THETA, everything, chosen, like))
    if chosen.floor is None:
        chosen = replace(chosen, floor=default_floor(batch.frames))
    members = clusters(batch.frames, count("components", components, MAX_STATES), chosen.seed)
    history: list[float] = []
    while len(history) < _ITERATIONS and not has_converged(history, len(members), _TOLERANCE):
        weights = normalised(members.sum(axis=0) + chosen.prior)
        emissions = LinearGaussian.estimate(batch, _NO_THETA, members, chosen, None)
        members, log_likelihoods = softmax(emissions.evaluate(batch, _NO_THETA) + log(weights))
        history.append(float(log_likelihoods.sum()))
    return Background(weights, emissions)
