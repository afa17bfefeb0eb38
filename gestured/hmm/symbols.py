"""The family for sequences that are already symbols: one feature, a whole number from 0 to M − 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.checks import count, distribution, set_fields
from gestured.hmm.emissions import Emissions, Settings
from gestured.hmm.evidence import Evidence
from gestured.hmm.probability import log, normalised
from gestured.support.arrays import Floats, Ints

MAX_ALPHABET = 1_000_000


@dataclass(frozen=True, eq=False)
class Symbols(Emissions):
    """`probabilities` (N, M) of each symbol in each state."""

    probabilities: Floats
    discrete = True

    def __post_init__(self) -> None:
        set_fields(self, probabilities=distribution("probabilities", self.probabilities, "N", "M"))

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.probabilities), 1, 0

    def evaluate(self, batch: Batch, thetas: Floats) -> Floats:
        return self.evidence(batch, thetas).by_frame()

    def evidence(self, batch: Batch, thetas: Floats) -> Evidence:
        states, alphabet = self.probabilities.shape
        if not batch.has_gaps:
            return look_up(self.probabilities, _symbols(batch.frames, alphabet))
        # A gap is one more symbol, of which every state is certain.
        symbols = _symbols(np.nan_to_num(batch.frames), alphabet)
        symbols[batch.rows_with_gaps()] = alphabet
        return look_up(np.column_stack([self.probabilities, np.ones(states)]), symbols)

    def sample(self, path: Ints, theta: Floats, rng: np.random.Generator) -> Floats:
        return draw(self.probabilities, path, rng)[:, None].astype(np.float64)

    @classmethod
    def estimate(
        cls, batch: Batch, thetas: Floats, posteriors: Floats, settings: Settings, previous: Self | None
    ) -> Self:
        alphabet = settings.alphabet if previous is None else previous.probabilities.shape[1]
        limit = MAX_ALPHABET if alphabet is None else count("alphabet", alphabet, MAX_ALPHABET)
        seen = ~np.isnan(batch.frames[:, 0]) if batch.has_gaps else slice(None)
        symbols, posteriors = _symbols(batch.frames[seen], limit), posteriors[seen]
        return cls(frequencies(symbols, posteriors, alphabet or symbols.max() + 1, settings.prior))


def look_up(probabilities: Floats, symbols: Ints) -> Evidence:
    """From `probabilities` (N, M) and `symbols` (T,)."""
    return Evidence(np.ascontiguousarray(log(probabilities).T), symbols)


def frequencies(symbols: Ints, posteriors: Floats, alphabet: int, prior: float) -> Floats:
    """Normalised expected counts, (N, M). `prior` keeps an unseen symbol from being impossible."""
    return normalised(tally(symbols, posteriors, alphabet) + prior)


def tally(symbols: Ints, weights: Floats, alphabet: int) -> Floats:
    """The sum of each column of `weights` (T, N) over the rows that have each symbol, (N, M)."""
    return np.array([np.bincount(symbols, column, alphabet) for column in weights.T])


def draw(probabilities: Floats, path: Ints, rng: np.random.Generator) -> Ints:
    """One symbol for each state of `path`."""
    symbols = np.empty_like(path)
    for state, row in enumerate(normalised(probabilities)):
        symbols[path == state] = rng.choice(len(row), np.count_nonzero(path == state), p=row)
    return symbols


def _symbols(frames: Floats, alphabet: int) -> Ints:
    if frames.shape[1] != 1:
        raise InputError(f"a sequence of symbols has one column, not {frames.shape[1]}")
    values = frames[:, 0]
    wrong = (values < 0) | (values >= alphabet) | (values != np.floor(values))
    if wrong.any():
        raise InputError(
            f"{values[wrong][0]:g} is not a symbol: expected whole numbers from 0 to {alphabet - 1}. "
            "If training does not show every symbol, say how many there are with `alphabet`"
        )
    return values.astype(np.int64)


FAMILY = Symbols
