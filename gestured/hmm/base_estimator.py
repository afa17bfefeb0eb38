"""The methods that every estimator has, whatever its kind."""

import math
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from gestured.errors import InputError
from gestured.hmm import inference
from gestured.hmm.batch import Batch
from gestured.hmm.chain import Chain
from gestured.hmm.checks import finite
from gestured.hmm.dynamics import Dynamics
from gestured.hmm.em import Recognition, baum_welch, recognise_all
from gestured.hmm.evidence import Evidence
from gestured.hmm.forward_backward import likelihoods
from gestured.hmm.selection import HIDDEN, STATES, choose
from gestured.hmm.sequences import Sequences, are_lengths, as_array, as_columns, column_names, cut, listed
from gestured.hmm.theta_search import Surface, likelihood_surface, most_likely
from gestured.support.arrays import Floats, Ints

Seed = int | np.random.Generator | None
Result = TypeVar("Result")


class HMM(BaseEstimator):  # type: ignore[misc]
    """A sample is a whole sequence and its target is its θ, so scikit-learn's splitters split sequences.

    Where a method takes a θ and is given none, it uses the most likely one. `lengths` cuts one array into
    sequences, and may stand where hmmlearn has it, in the place of θ. NaN is a missing value.
    """

    #: The emission family.
    kind: str
    chain_: Chain
    _feature_names: list[str] | None = None
    _theta_names: list[str] | None = None

    def fit(
        self,
        X: Sequences,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        lengths: ArrayLike | None = None,
    ) -> Self:
        """Train on the sequences `X`, whose θ are `y`: (K,), (K, d), or None for a model with no parameter.

        Sizes left as None are chosen by cross-validation, which holds out whole `groups` if there are any.
        """
        thetas = None if y is None else as_columns("y", y)
        given = self.listed(X, 0 if thetas is None or lengths is not None else len(np.atleast_1d(thetas)))
        if lengths is None and are_lengths(y, given):
            y, thetas, lengths = None, None, y
        given = cut(given, lengths)
        names = column_names(*given)
        sequences = self._as_frames(given, names)
        options = self._options(sequences)
        candidates = _candidates(options, min(map(len, sequences)))
        options = {name: value for name, value in options.items() if name not in candidates}
        choice = choose(sequences, thetas, candidates, groups=groups, **options)
        self.chain_, self.history_, self.converged_ = baum_welch(
            sequences, thetas, **options, **choice.options
        )
        self.selection_ = choice.trials
        self._feature_names, self._theta_names = names, column_names(y)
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
        self._feature_names = self._theta_names = None
        return self

    @property
    def states_(self) -> int:
        return len(self.chain_.start)

    @property
    def n_features_in_(self) -> int:
        return self.chain_.emissions.shape[1]

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The columns of the tables that it was fitted to. Later tables are put in this order."""
        if self._feature_names is None:
            raise AttributeError("it was not fitted to tables with named columns")
        return np.array(self._feature_names, dtype=object)

    def score(self, X: Sequences, y: ArrayLike | None = None, *, lengths: ArrayLike | None = None) -> float:
        """The total log-likelihood of the sequences."""
        return float(self.score_samples(X, y, lengths=lengths).sum())

    def score_samples(
        self, X: Sequences, y: ArrayLike | None = None, *, lengths: ArrayLike | None = None
    ) -> Floats:
        """The log-likelihood of each sequence, (K,). It is −inf where no path fits."""
        batch, evidence = self._evidence(listed(X, self._chain.emissions.shape[1]), y, lengths)
        return likelihoods(self.chain_.dynamics, evidence, batch.edges)

    def recognise(self, X: Sequences, lengths: ArrayLike | None = None) -> list[Recognition]:
        """For each sequence: its log-likelihood, most likely θ, the covariance of that θ, and posteriors."""
        return recognise_all(self._chain, self._sequences(X, lengths))

    def predict(self, X: Sequences, lengths: ArrayLike | None = None) -> Floats:
        """The most likely θ of each sequence, shaped as `y` was in `fit`."""
        if not len(self._chain.bounds):
            raise InputError(
                "this model has no θ to predict; `decode` gives states and `HMMClassifier` labels"
            )
        sequences = self._sequences(X, lengths)
        found = recognise_all(self.chain_, sequences)
        for index, one in enumerate(found):
            if math.isnan(sequences[index].item(0)) and np.isnan(sequences[index]).all():
                raise InputError(f"sequence {index} has no θ: all of its values are missing")
            if one.log_likelihood == -np.inf:
                raise InputError(
                    f"sequence {index} has no θ: no path through {self.states_} states fits its "
                    f"{len(one.posteriors)} frames"
                )
        thetas = np.array([one.theta for one in found])
        return thetas[:, 0] if self._flat_theta else thetas

    def decode(
        self, x: ArrayLike, theta: ArrayLike | None = None, *, lengths: ArrayLike | None = None
    ) -> tuple[float, Ints]:
        """The log-probability of the most probable path through one sequence, and that path (T,)."""
        logs, paths = zip(*self._infer(inference.best_path, x, theta, lengths), strict=True)
        return sum(logs), _joined(paths)

    def filter(
        self, x: ArrayLike, theta: ArrayLike | None = None, *, lengths: ArrayLike | None = None
    ) -> Floats:
        """p(z_t | x_1…t), (T, N)."""
        return _joined(self._infer(inference.filtered, x, theta, lengths))

    def smooth(
        self,
        x: ArrayLike,
        theta: ArrayLike | None = None,
        *,
        lag: int | None = None,
        lengths: ArrayLike | None = None,
    ) -> Floats:
        """p(z_t | x_1…T), or with a lag p(z_t | x_1…t+lag), (T, N)."""
        if lag is None:
            return _joined(self._infer(inference.smoothed, x, theta, lengths))
        return _joined(self._infer(partial(inference.fixed_lag_smoothed, lag=lag), x, theta, lengths))

    def forecast(
        self,
        x: ArrayLike,
        theta: ArrayLike | None = None,
        *,
        horizon: int = 1,
        lengths: ArrayLike | None = None,
    ) -> Floats:
        """p(z_t+horizon | x_1…t), (T, N)."""
        return _joined(self._infer(partial(inference.predicted, horizon=horizon), x, theta, lengths))

    def sample_paths(
        self,
        x: ArrayLike,
        theta: ArrayLike | None = None,
        *,
        paths: int = 1,
        seed: Seed = None,
        lengths: ArrayLike | None = None,
    ) -> Ints:
        """Draws from p(z_1…T | x_1…T), (paths, T)."""
        draw = partial(inference.posterior_paths, paths=paths, rng=np.random.default_rng(seed))
        return _joined(self._infer(draw, x, theta, lengths), axis=1)

    def sample(
        self, frames: int, theta: ArrayLike | None = None, *, seed: Seed = None
    ) -> tuple[Floats, Ints]:
        """A new sequence and its path. With no θ it uses the middle of the bounds."""
        chain, rng = self._chain, np.random.default_rng(seed)
        centre = chain.bounds.mean(axis=1)
        chosen = centre if theta is None else self._given_thetas(theta, (1, len(centre)))[0]
        path = inference.prior_path(chain.dynamics, frames, rng)
        return self._from_frames(chain.emissions.sample(path, chosen, rng)), path

    def surface(self, x: ArrayLike, points: int = 41) -> Surface:
        """The log-likelihood of one sequence on a grid of θ, with `points` values of each parameter."""
        return likelihood_surface(self._chain, self._as_frames([x], self._feature_names)[0], points)

    def listed(self, X: Sequences, examples: int) -> list[Any]:
        """Training data as a list of sequences, given how many `examples` have a target."""
        return listed(X, 1 if self.kind == "symbols" else None, examples)

    def shared_settings(self, X: Sequences) -> dict[str, Any]:
        """Settings derived from all of `X`, which competing models share so that their scores compare."""
        given = self.listed(X, 0)
        return self._shared_settings(Batch.of(self._as_frames(given, column_names(*given))))

    def _shared_settings(self, batch: Batch) -> dict[str, Any]:
        return {}

    def _options(self, sequences: list[Floats]) -> dict[str, Any]:
        """The arguments of `baum_welch`."""
        return {"kind": self.kind, **self.get_params()}

    def _to_frames(self, sequence: Floats) -> Floats:
        """A user's sequence as the frames that the chain models."""
        return sequence

    def _from_frames(self, frames: Floats) -> Floats:
        """The reverse of `_to_frames`."""
        return frames

    @property
    def _chain(self) -> Chain:
        check_is_fitted(self, "chain_")
        return self.chain_

    def _as_frames(self, given: list[Any], names: list[str] | None) -> list[Floats]:
        return [self._to_frames(as_columns(f"sequence {k}", x, names)) for k, x in enumerate(given)]

    def _sequences(self, X: Sequences, lengths: ArrayLike | None) -> list[Floats]:
        return self._as_frames(cut(listed(X, self._chain.emissions.shape[1]), lengths), self._feature_names)

    def _given_thetas(self, y: Any, shape: tuple[int, int]) -> Floats:
        """A table, a series or a dictionary is read by the names that θ had in `fit`."""
        if self._theta_names and sorted(map(str, getattr(y, "keys", list)())) == sorted(self._theta_names):
            y = np.column_stack([y[name] for name in self._theta_names])
        given = as_array("theta", y, self._theta_names)
        fits = given.size == shape[0] * shape[1] and (1 in shape or not given.size)
        return finite("theta", given.reshape(shape) if fits else given, *shape)

    def _evidence(
        self, given: list[Any], y: ArrayLike | None, lengths: ArrayLike | None
    ) -> tuple[Batch, Evidence]:
        """The sequences, and the log-likelihood of each frame in each state."""
        _, features, parameters = self._chain.emissions.shape
        # One whole number is θ for a model that has one parameter.
        if y is not None and lengths is None and are_lengths(y, given) and np.size(y) * parameters != 1:
            if np.size(y) == parameters:
                raise InputError(f"{y} could be θ or lengths; give θ as floats, or write lengths={y}")
            y, lengths = None, y
        batch = Batch.of(self._as_frames(cut(given, lengths), self._feature_names), features)
        shape = len(batch.edges) - 1, parameters
        if y is None:
            thetas = most_likely(self.chain_, batch).thetas if parameters else np.empty(shape)
        elif parameters or not np.size(y):
            thetas = self._given_thetas(y, shape)
        else:
            raise InputError(
                "this model has no θ, so a second argument must be lengths: "
                "whole numbers that add up to the frames of one array"
            )
        return batch, self.chain_.emissions.evidence(batch, thetas)

    def _infer(
        self,
        inference_function: Callable[[Dynamics, inference.LogEmissions], Result],
        x: ArrayLike,
        theta: ArrayLike | None,
        lengths: ArrayLike | None,
    ) -> list[Result]:
        """Run an inference function on one sequence, or on each part that `lengths` cuts it into."""
        batch, evidence = self._evidence([x], theta, lengths)
        parts = [evidence] if len(batch.edges) == 2 else batch.split(evidence.by_frame())
        return [inference_function(self.chain_.dynamics, part) for part in parts]


def _joined(parts: Sequence[NDArray[Any]], axis: int = 0) -> NDArray[Any]:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis)


def _candidates(options: dict[str, Any], shortest: int) -> dict[str, Sequence[int]]:
    """The values to try for each size that is None. Each state gets two frames of the shortest example."""
    sizes: dict[str, Sequence[int]] = {
        "hidden": HIDDEN,
        "states": [n for n in STATES if 2 * n <= shortest] or [1],
    }
    return {name: sizes[name] for name in ("states", "hidden") if options.get(name, 0) is None}
