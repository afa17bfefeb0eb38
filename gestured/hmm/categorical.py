"""The categorical family on relative motion: each axis of a velocity is coded as −1, 0 or +1."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.checks import distribution, finite, set_fields
from gestured.hmm.emissions import Emissions, Settings, per_feature
from gestured.hmm.evidence import Evidence
from gestured.hmm.probability import normalised
from gestured.hmm.symbols import draw, frequencies, look_up, tally
from gestured.support.arrays import Bools, Floats, Ints

#: Two hands in three dimensions, which makes 729 symbols.
MAX_AXES = 6


@dataclass(frozen=True, eq=False)
class Categorical(Emissions):
    """`dead_zone` (D,) in the units of the velocities, and `probabilities` (N, 3**D) of each symbol."""

    dead_zone: Floats
    probabilities: Floats
    discrete = True

    def __post_init__(self) -> None:
        dead_zone = finite("dead_zone", self.dead_zone, "D")
        if (dead_zone < 0).any():
            raise InputError("dead_zone must not be negative")
        probabilities = distribution("probabilities", self.probabilities, "N", _alphabet(len(dead_zone)))
        set_fields(self, dead_zone=dead_zone, probabilities=probabilities)

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.probabilities), len(self.dead_zone), 0

    def evaluate(self, batch: Batch, thetas: Floats) -> Floats:
        return self.evidence(batch, thetas).by_frame()

    def evidence(self, batch: Batch, thetas: Floats) -> Evidence:
        symbols = encode(batch.frames, self.dead_zone)
        if not batch.has_gaps:
            return look_up(self.probabilities, symbols)
        logs = np.empty((len(symbols), len(self.probabilities)))
        for rows, seen_as in _gaps(batch):
            logs[rows] = look_up(tally(seen_as, self.probabilities.T, len(seen_as)), symbols[rows]).by_frame()
        return Evidence(logs)

    def sample(self, path: Ints, theta: Floats, rng: np.random.Generator) -> Floats:
        """Velocities that code to the symbols drawn. The model knows no speeds, so all have one size."""
        symbols = draw(self.probabilities, path, rng)
        signs = symbols[:, None] // 3 ** np.arange(len(self.dead_zone)) % 3 - 1
        velocities: Floats = signs * np.where(self.dead_zone > 0, 4 * self.dead_zone, 1.0)
        return velocities

    @classmethod
    def estimate(
        cls, batch: Batch, thetas: Floats, posteriors: Floats, settings: Settings, previous: Self | None
    ) -> Self:
        axes = batch.frames.shape[1]
        alphabet = _alphabet(axes)
        chosen = settings.dead_zone if previous is None else previous.dead_zone
        dead_zone = per_feature(
            "dead_zone", default_dead_zone(batch.frames) if chosen is None else chosen, axes
        )
        symbols = encode(batch.frames, dead_zone)
        if not batch.has_gaps:
            return cls(dead_zone, frequencies(symbols, posteriors, alphabet, settings.prior))
        # A frame with missing axes is shared among the symbols that it could be, by their probabilities.
        counts = np.zeros((posteriors.shape[1], alphabet))
        before = np.ones_like(counts) if previous is None else previous.probabilities
        for rows, seen_as in _gaps(batch):
            totals = tally(seen_as, before.T, alphabet)[:, seen_as]
            shares = np.divide(before, totals, out=np.zeros_like(before), where=totals > 0)
            counts += shares * tally(symbols[rows], posteriors[rows], alphabet)[:, seen_as]
        return cls(dead_zone, normalised(counts + settings.prior))


def _gaps(batch: Batch) -> Iterator[tuple[Bools, Ints]]:
    """For each set of missing axes: its frames (T,), and what `encode` then makes of every symbol (M,)."""
    places = 3 ** np.arange(batch.frames.shape[1])
    digits = np.arange(3 * places[-1])[:, None] // places % 3
    patterns = np.isnan(batch.frames) @ places
    for pattern in np.unique(patterns):
        yield patterns == pattern, (digits * (1 - digits[pattern])) @ places


def encode(velocities: Floats, dead_zone: Floats) -> Ints:
    """The symbol Σ_i (sign_i + 1) 3**i of each row, where the sign is 0 up to and including the dead zone.

    A missing axis adds nothing.
    """
    digits = (velocities > dead_zone).astype(np.int64) + (velocities >= -dead_zone)
    symbols: Ints = digits @ 3 ** np.arange(len(dead_zone))
    return symbols


def default_dead_zone(velocities: Floats) -> float:
    """A fifth of the 80th percentile of speed in `velocities` (T, D): below a slow stroke, above drift.

    It is the same on every axis, because an axis along which a gesture does not move holds only noise.
    A percentile, unlike a mean, is not raised by a tracker's jumps.
    """
    speeds = np.linalg.norm(velocities, axis=1)
    if np.isnan(speeds).any():  # From the frames that have the most axes.
        seen = np.isfinite(velocities).sum(axis=1)
        speeds = np.linalg.norm(np.nan_to_num(velocities[seen == seen.max()]), axis=1)
    return 0.2 * float(np.percentile(speeds, 80))


def _alphabet(axes: int) -> int:
    if not 1 <= axes <= MAX_AXES:
        raise InputError(f"a categorical model observes 1 to {MAX_AXES} velocities, not {axes}")
    return int(3**axes)


FAMILY = Categorical
