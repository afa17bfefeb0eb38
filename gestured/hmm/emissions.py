"""What a family of emissions provides, and how one is found by its kind.

A family is one module of this package, named after its kind, whose `FAMILY` is a frozen dataclass of arrays
that subclasses `Emissions`.
"""

from abc import ABC, abstractmethod
from dataclasses import astuple, dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.checks import count, finite
from gestured.hmm.evidence import Evidence
from gestured.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Settings:
    """How the M step is regularised and sized. Each family reads the fields that concern it."""

    #: Variance added to the diagonal of each covariance: one number or (D,). None derives it from the data.
    floor: float | Floats | None = None
    #: The share, 0 to 1, of each covariance that is replaced by the covariance pooled over the states.
    shrink: float = 0.1
    #: The pseudocount added to every start, transition and symbol that the model allows.
    prior: float = 0.1
    #: Logistic units in each state's network.
    hidden: int = 8
    #: The penalty on the squares of a network's weights.
    decay: float = 1e-3
    #: Movement per frame that counts as none: one number or (D,). None derives it from the data.
    dead_zone: float | Floats | None = None
    #: The number of different symbols. None takes the largest one seen, plus one.
    alphabet: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("floor", "shrink", "prior", "decay", "dead_zone"):
            value = getattr(self, name)
            if value is not None and (finite(name, np.atleast_1d(value), "D") < 0).any():
                raise InputError(f"{name} must not be negative, but is {value}")
        if self.shrink > 1:
            raise InputError(f"shrink is a share from 0 to 1, but is {self.shrink}")
        count("hidden", self.hidden, 256)


class Emissions(ABC):
    """The distribution of a frame in each state, given θ. A family marginalises the NaN in a batch."""

    #: Whether frames are reduced to symbols, so that likelihoods are probabilities and not densities.
    discrete: ClassVar[bool] = False

    @property
    def kind(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int, int]:
        """(N, D, d)."""

    @classmethod
    @abstractmethod
    def estimate(
        cls, batch: Batch, thetas: Floats, posteriors: Floats, settings: Settings, previous: Self | None
    ) -> Self:
        """The M step, from `thetas` (K, d) and `posteriors` (T, N). `previous` is None on the first."""

    @abstractmethod
    def evaluate(self, batch: Batch, thetas: Floats) -> Floats:
        """log p(frame | state, θ of its sequence), (T, N), for a batch that is already checked."""

    def evidence(self, batch: Batch, thetas: Floats) -> Evidence:
        """`evaluate` in the form that inference takes. A discrete family gives a row for each symbol."""
        return Evidence(self.evaluate(batch, thetas))

    @abstractmethod
    def sample(self, path: Ints, theta: Floats, rng: np.random.Generator) -> Floats:
        """One frame for each state of `path`, (T, D)."""

    def derivatives(self, batch: Batch, thetas: Floats, posteriors: Floats) -> tuple[Floats, Floats]:
        """The gradient (K, d) of each log-likelihood in θ, and its information (K, d, d).

        A family that depends on θ overrides this.
        """
        return np.zeros_like(thetas), np.zeros((*thetas.shape, thetas.shape[1]))

    def of_states(self, states: Ints) -> Self:
        """The emissions of `states`, in that order. A field that is one vector is common to all states."""
        arrays = astuple(self)  # type: ignore[call-overload]
        return type(self)(*(array[states] if array.ndim > 1 else array for array in arrays))

    def log_likelihoods(self, x: ArrayLike, theta: ArrayLike = ()) -> Floats:
        """log p(x_t | state j, θ), (T, N), for `x` (T, D) and `theta` (d,)."""
        _, features, parameters = self.shape
        return self.evaluate(Batch.of([x], features), finite("theta", theta, parameters)[None])


def family(kind: str) -> type[Emissions]:
    """The class of the emissions called `kind`, such as "linear", "neural" or "categorical"."""
    module = f"{__package__}.{kind}"
    known = kind.isidentifier() and find_spec(module) is not None
    found: type[Emissions] | None = getattr(import_module(module), "FAMILY", None) if known else None
    if found is None:
        raise InputError(f"there is no kind of model called {kind!r}; try linear, neural or categorical")
    return found


def per_feature(name: str, value: float | Floats, features: int) -> Floats:
    """A setting that is one number or one per feature, as (D,)."""
    return finite(name, np.full(features, value) if np.ndim(value) == 0 else value, features)
