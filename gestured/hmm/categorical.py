"""The categorical family on relative motion: each axis of a velocity is coded as −1, 0 or +1."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.checks import distribution, finite, keep
from gestured.hmm.emissions import Emissions, Settings, per_feature
from gestured.hmm.symbols import draw, frequencies, look_up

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
        keep(self, dead_zone=dead_zone, probabilities=probabilities)

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.probabilities), len(self.dead_zone), 0

    def evaluate(self, batch: Batch, thetas: Floats) -> Floats:
        return look_up(self.probabilities, encode(batch.frames, self.dead_zone))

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
        return cls(dead_zone, frequencies(symbols, posteriors, alphabet, settings.prior))


def encode(velocities: Floats, dead_zone: Floats) -> Ints:
    """The symbol Σ_i (sign_i + 1) 3**i of each row, where the sign is 0 up to and including the dead zone."""
    digits = (velocities > dead_zone).astype(np.int64) + (velocities >= -dead_zone)
    symbols: Ints = digits @ 3 ** np.arange(len(dead_zone))
    return symbols


def default_dead_zone(velocities: Floats) -> float:
    """A fifth of a brisk speed in `velocities` (T, D): below a slow stroke, above its sideways drift.

    It is the same on every axis, because an axis along which a gesture does not move holds only noise.
    A percentile, unlike a mean, is not raised by a tracker's jumps.
    """
    return 0.2 * float(np.percentile(np.linalg.norm(velocities, axis=1), 80))


def _alphabet(axes: int) -> int:
    if not 1 <= axes <= MAX_AXES:
        raise InputError(f"a categorical model observes 1 to {MAX_AXES} velocities, not {axes}")
    return int(3**axes)


FAMILY = Categorical
