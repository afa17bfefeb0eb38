"""The three kinds of model, and a classifier over them, as scikit-learn estimators.

Their settings are those of `gestured.hmm.em.baum_welch` and `gestured.hmm.emissions.Settings`, and their
methods those of `gestured.hmm.base_estimator.HMM`. Dataclasses write the constructors scikit-learn wants.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from gestured.errors import InputError
from gestured.hmm.base_estimator import HMM
from gestured.hmm.batch import Batch
from gestured.hmm.categorical import default_dead_zone
from gestured.hmm.em import ITERATIONS, MARGIN, TOLERANCE, Topology
from gestured.hmm.emissions import Settings
from gestured.hmm.gaussian import default_floor
from gestured.hmm.probability import softmax
from gestured.hmm.sequences import Sequences, as_array, as_columns, column_names, cut, in_order
from gestured.support.arrays import Floats


@dataclass(eq=False, repr=False)
class _Trainable(HMM):
    states: int | None = None
    _: KW_ONLY
    topology: Topology = "left-to-right"
    must_finish: bool | None = None
    prior: float = Settings.prior
    iterations: int = ITERATIONS
    tolerance: float = TOLERANCE
    seed: int = Settings.seed


@dataclass(eq=False, repr=False, kw_only=True)
class _Gaussian(_Trainable):
    floor: float | Floats | None = None
    shrink: float = Settings.shrink
    margin: float = MARGIN

    def _shared_settings(self, batch: Batch) -> dict[str, Any]:
        # A class's own floor is tiny on a feature that it leaves still, which would then decide everything.
        broad = default_floor(batch.bridged().frames, share=0.03)
        return {"floor": broad if self.floor is None else self.floor}


class LinearHMM(_Gaussian):
    """State j emits N(W_j θ + μ_j, Σ_j). Trained with no θ, it is a Gaussian HMM with full covariances."""

    kind = "linear"


@dataclass(eq=False, repr=False, kw_only=True)
class NeuralHMM(_Gaussian):
    """Each state's mean is a network of θ, with `hidden` logistic units."""

    kind = "neural"
    hidden: int | None = None
    decay: float = Settings.decay


@dataclass(eq=False, repr=False, kw_only=True)
class CategoricalHMM(_Trainable):
    """An HMM over symbols.

    With `observes="positions"`, each step from one position to the next is coded as −1, 0 or +1 on each axis,
    so T positions make T − 1 frames. With `observes="symbols"`, frames are whole numbers from 0.
    """

    observes: Literal["positions", "symbols"] = "positions"
    dead_zone: float | Floats | None = None
    alphabet: int | None = None

    @property
    def kind(self) -> str:  # type: ignore[override]
        if self.observes not in ("positions", "symbols"):
            raise InputError(f"observes must be 'positions' or 'symbols', not {self.observes!r}")
        return "categorical" if self.observes == "positions" else "symbols"

    def _shared_settings(self, batch: Batch) -> dict[str, Any]:
        frames = batch.frames
        if self.kind == "symbols":
            return {"alphabet": self.alphabet or max(1, int(batch.bridged().frames.max()) + 1)}
        return {"dead_zone": default_dead_zone(frames) if self.dead_zone is None else self.dead_zone}

    def _options(self, sequences: list[Floats]) -> dict[str, Any]:
        # The folds of cross-validation must also agree on what the symbols are.
        options = super()._options(sequences) | self._shared_settings(Batch.of(sequences))
        del options["observes"]
        return options

    def _to_frames(self, sequence: Floats) -> Floats:
        if self.kind == "symbols":
            return sequence
        if sequence.ndim == 0 or len(sequence) < 2:
            raise InputError("a sequence of positions needs at least two, to show a movement")
        return np.diff(sequence, axis=0)

    def _from_frames(self, frames: Floats) -> NDArray[Any]:
        if self.kind == "symbols":
            return frames[:, 0].astype(np.int64)
        return np.vstack([np.zeros_like(frames[0]), frames.cumsum(axis=0)])


@dataclass(eq=False, repr=False)
class HMMClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One copy of `estimator` per class. The most likely wins, each at its own most likely θ."""

    estimator: HMM

    def fit(
        self,
        X: Sequences,
        y: ArrayLike,
        thetas: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        lengths: ArrayLike | None = None,
    ) -> Self:
        """`y` (K,) holds labels. In `thetas` (K, d), a class leaves NaN in the columns that it lacks."""
        labels = np.asarray(y)
        tables = cut(self.estimator.listed(X, labels.size if lengths is None else 0), lengths)
        names = column_names(*tables)
        # Tables keep their column names. The rest become (T, D), so that none is mistaken for one frame.
        sequences = [
            in_order(f"sequence {k}", x, names) if hasattr(x, "columns") else as_columns(f"sequence {k}", x)
            for k, x in enumerate(tables)
        ]
        known = np.empty((len(sequences), 0)) if thetas is None else as_array("thetas", thetas)
        for name, given in (("y", labels), ("thetas", known), ("groups", groups)):
            if given is not None and (shape := np.shape(given))[:1] != (len(sequences),):
                raise InputError(f"{name} has shape {shape}, but there are {len(sequences)} sequences")
        template = clone(self.estimator).set_params(**self.estimator.shared_settings(sequences))
        self.classes_ = np.unique(labels)
        self.models_: dict[Any, HMM] = {}
        for label in self.classes_.tolist():
            rows = np.flatnonzero(labels == label)
            own = known[rows].reshape(len(rows), known[0].size)
            try:
                self.models_[label] = clone(template).fit(
                    [sequences[row] for row in rows],
                    own[:, ~np.isnan(own).all(axis=0)],
                    None if groups is None else np.asarray(groups)[rows],
                )
            except InputError as error:
                raise InputError(f"among the sequences of class {label!r}: {error}") from None
        return self

    def log_likelihoods(self, X: Sequences, lengths: ArrayLike | None = None) -> Floats:
        """(K, classes), in the order of `classes_`."""
        check_is_fitted(self)
        return np.column_stack([model.score_samples(X, lengths=lengths) for model in self.models_.values()])

    def predict_proba(self, X: Sequences, lengths: ArrayLike | None = None) -> Floats:
        """(K, classes), with every class equally likely beforehand."""
        probabilities, log_sums = softmax(self.log_likelihoods(X, lengths))
        if log_sums.min() == -np.inf:
            raise InputError(
                f"no class fits sequence {log_sums.argmin()}; it may have fewer frames than states"
            )
        return probabilities

    def predict(self, X: Sequences, lengths: ArrayLike | None = None) -> NDArray[Any]:
        winners = self.predict_proba(X, lengths).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[winners]
        return labels
