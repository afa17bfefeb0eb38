"""The likelihood of one sequence as a function of θ."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.chain import Chain
from gestured.hmm.checks import count
from gestured.hmm.forward_backward import likelihoods
from gestured.support.arrays import Floats

_MAX_POINTS = 10_000_000
#: The sequence is copied once for each θ, up to this many frames at a time.
_FRAMES = 1 << 15


class Surface(NamedTuple):
    #: The values of each parameter, (d, points).
    axes: Floats
    #: One axis per parameter: at [a, b], θ is (axes[0, a], axes[1, b]).
    log_likelihoods: Floats


def likelihood_surface(chain: Chain, x: ArrayLike, points: int = 41) -> Surface:
    """log p(x | θ) on an even grid over the chain's bounds."""
    _, features, parameters = chain.emissions.shape
    if parameters == 0:
        raise InputError("this model has no parameter, so its likelihood is one number and not a surface")
    size = count("the number of grid points", count("points", points, _MAX_POINTS) ** parameters, _MAX_POINTS)
    frames = Batch.of([x], features).frames
    axes = np.linspace(chain.bounds[:, 0], chain.bounds[:, 1], points, axis=1)
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(size, parameters)
    values = []
    for thetas in np.array_split(grid, min(size, size * len(frames) // _FRAMES + 1)):
        batch = Batch.of([frames] * len(thetas))
        values.append(likelihoods(chain.dynamics, chain.emissions.evidence(batch, thetas), batch.edges))
    return Surface(axes, np.concatenate(values).reshape((points,) * parameters))
