"""The methods that every estimator has, whatever its kind."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from gestured.arrays import Floats, Ints
from gestured.errors import InputError
from gestured.hmm import inference
from gestured.hmm.batch import Batch
from gestured.hmm.chain import Chain
from gestured.hmm.checks import finite, numbers
from gestured.hmm.dynamics import Dynamics
from gestured.hmm.em import Recognition, baum_welch, recognise_all
from gestured.hmm.forward_backward import likelihoods
from gestured.hmm.selection import HIDDEN, STATES, choose
from gestured.hmm.surface import Surface, likelihood_surface
from gestured.hmm.theta_search import most_likely

#: A list of arrays (T, D) or (T,), or an array (K, T, D). An array (T, D) or (T,) alone is one sequence.
Sequences = Iterable[ArrayLike]
Seed = int | np.random.Generator | None


class HMM(BaseEstimator):  # type: ignore[misc]
    """A sample is a whole sequence and its target is its θ, so scikit-learn's splitters split sequences.

    Where a method takes a θ and is given none, it uses the most likely one.
    """

    #: The emission family.
    kind: str
    chain_: Chain

    def fit(self, X: Sequences, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Train on the sequences `X`, whose θ are `y`: (K,), (K, d), or None for a model with no parameter.

        Sizes left as None are chosen by cross-validation, which holds out whole `groups` if there are any.
        """
        sequences, options = self._sequences(X), self._options(X)
        thetas = None if y is None else _columns("y", y)
        candidates = _candidates(options, min(map(len, sequences)))
        options = {name: value for name, value in options.items() if name not in candidates}
        choice = choose(sequences, thetas, candidates, groups=groups, **options)
        self.chain_, self.history_, self.converged_ = baum_welch(
            sequences, thetas, **options, **choice.options
        )
        self.selection_ = choice.trials
        self._flat_theta = np.ndim(y) == 1  # type: ignore[arg-type]
        if not self.converged_ and options["tolerance"] > 0:
            message = f"EM was still improving after {len(self.history_)} iterations; raise `iterations`"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def use(self, chain: Chain) -> Self:
        """Take a chain that was written down or trained elsewhere, in place of `fit`."""
        if chain.emissions.kind != self.kind:
            raise InputError(f"this estimator is {self.kind}, but the chain is {chain.emissions.kind}")
        self.chain_, self._flat_theta = chain, False
        return self

    @property
    def states_(self) -> int:
        return len(self.chain_.start)

    @property
    def n_features_in_(self) -> int:
        return self.chain_.emissions.shape[1]

    def score(self, X: Sequences, y: ArrayLike | None = None) -> float:
        """The total log-likelihood of the sequences."""
        return float(self.score_samples(X, y).sum())

    def score_samples(self, X: Sequences, y: ArrayLike | None = None) -> Floats:
        """The log-likelihood of each sequence, (K,). It is −inf where no path fits."""
        batch = Batch.of(self._sequences(X), self._chain.emissions.shape[1])
        log_emissions = self.chain_.emissions.evaluate(batch, self._thetas(batch, y))
        return likelihoods(self.chain_.dynamics, log_emissions, batch.edges)

    def recognise(self, X: Sequences) -> list[Recognition]:
        """For each sequence: its log-likelihood, most likely θ, the covariance of that θ, and posteriors."""
        return recognise_all(self._chain, self._sequences(X))

    def predict(self, X: Sequences) -> Floats:
        """The most likely θ of each sequence, shaped as `y` was in `fit`."""
        if not len(self._chain.bounds):
            raise InputError(
                "this model has no θ to predict; `decode` gives states and `HMMClassifier` labels"
            )
        found = self.recognise(X)
        for index, one in enumerate(found):
            if one.log_likelihood == -np.inf:
                raise InputError(
                    f"sequence {index} has no θ: no path through {self.states_} states fits its "
                    f"{len(one.posteriors)} frames"
                )
        thetas = np.array([one.theta for one in found])
        return thetas[:, 0] if self._flat_theta else thetas

    def decode(self, x: ArrayLike, theta: ArrayLike | None = None) -> tuple[float, Ints]:
        """The log-probability of the most probable path through one sequence, and that path (T,)."""
        return inference.best_path(*self._evidence(x, theta))

    def filter(self, x: ArrayLike, theta: ArrayLike | None = None) -> Floats:
        """p(z_t | x_1…t), (T, N)."""
        return inference.filtered(*self._evidence(x, theta))

    def smooth(self, x: ArrayLike, theta: ArrayLike | None = None, *, lag: int | None = None) -> Floats:
        """p(z_t | x_1…T), or with a lag p(z_t | x_1…t+lag), (T, N)."""
        if lag is None:
            return inference.smoothed(*self._evidence(x, theta))
        return inference.fixed_lag_smoothed(*self._evidence(x, theta), lag)

    def forecast(self, x: ArrayLike, theta: ArrayLike | None = None, *, horizon: int = 1) -> Floats:
        """p(z_t+horizon | x_1…t), (T, N)."""
        return inference.predicted(*self._evidence(x, theta), horizon)

    def sample_paths(
        self, x: ArrayLike, theta: ArrayLike | None = None, *, paths: int = 1, seed: Seed = None
    ) -> Ints:
        """Draws from p(z_1…T | x_1…T), (paths, T)."""
        return inference.posterior_paths(*self._evidence(x, theta), paths, np.random.default_rng(seed))

    def sample(
        self, frames: int, theta: ArrayLike | None = None, *, seed: Seed = None
    ) -> tuple[Floats, Ints]:
        """A new sequence and its path. With no θ it uses the middle of the bounds."""
        chain, rng = self._chain, np.random.default_rng(seed)
        centre = chain.bounds.mean(axis=1)
        chosen = finite("theta", np.atleast_1d(centre if theta is None else theta), len(centre))
        path = inference.prior_path(chain.dynamics, frames, rng)
        return self._present(chain.emissions.sample(path, chosen, rng)), path

    def surface(self, x: ArrayLike, points: int = 41) -> Surface:
        """The log-likelihood of one sequence on a grid of θ, with `points` values of each parameter."""
        return likelihood_surface(self._chain, self._sequences([x])[0], points)

    def shared_settings(self, X: Sequences) -> dict[str, Any]:
        """Settings, derived from all of `X`, that rival models share so that their scores compare."""
        return {}

    def _options(self, X: Sequences) -> dict[str, Any]:
        """The arguments of `baum_welch`."""
        return {"kind": self.kind, **self.get_params()}

    def _observe(self, sequence: Floats) -> Floats:
        """What the chain sees of a user's sequence."""
        return sequence

    def _present(self, frames: Floats) -> Floats:
        """The reverse of `_observe`."""
        return frames

    @property
    def _chain(self) -> Chain:
        check_is_fitted(self, "chain_")
        return self.chain_

    def _sequences(self, X: Sequences) -> list[Floats]:
        return [self._observe(_columns(f"sequence {k}", x)) for k, x in enumerate(listed(X))]

    def _thetas(self, batch: Batch, y: ArrayLike | None) -> Floats:
        shape = len(batch.lengths), len(self.chain_.bounds)
        if shape[1] == 0:
            return np.empty(shape)
        if y is None:
            return most_likely(self.chain_, batch).thetas
        given = numbers("theta", y)
        return finite(
            "theta", given.reshape(shape) if 1 in shape and given.size == max(shape) else given, *shape
        )

    def _evidence(self, x: ArrayLike, theta: ArrayLike | None) -> tuple[Dynamics, Floats]:
        batch = Batch.of(self._sequences([x]), self._chain.emissions.shape[1])
        return self.chain_.dynamics, self.chain_.emissions.evaluate(batch, self._thetas(batch, theta))


def listed(X: Sequences) -> list[Any]:
    """`X` as a list of sequences."""
    if not hasattr(X, "__len__"):
        raise InputError(f"X must be a list of sequences or one array, not {type(X).__name__}")
    if getattr(X, "ndim", 3) <= 2 and getattr(X, "dtype", None) != np.object_:
        return [X]
    items = list(X)
    if not items:
        raise InputError("there are no sequences; give a list of arrays of shape (frames, features)")
    return [items] if np.isscalar(items[0]) else items


def _columns(name: str, values: ArrayLike) -> Floats:
    array = numbers(name, values)
    return array[:, None] if array.ndim == 1 else array


def _candidates(options: dict[str, Any], shortest: int) -> dict[str, Sequence[int]]:
    """The values to try for each size that is None. Each state gets two frames of the shortest example."""
    ladders: dict[str, Sequence[int]] = {
        "hidden": HIDDEN,
        "states": [n for n in STATES if 2 * n <= shortest] or [1],
    }
    return {name: ladders[name] for name in ("states", "hidden") if options.get(name, 0) is None}
