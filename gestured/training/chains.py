"""Fitting and cross-validating chains of one kind for one design."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gestured.arrays import Floats
from gestured.errors import InputError
from gestured.hmm import selection
from gestured.hmm.background import Background, fit_background
from gestured.hmm.categorical import default_dead_zone
from gestured.hmm.chain import Chain
from gestured.hmm.em import fit
from gestured.hmm.emissions import family
from gestured.motion.feature_names import Feature
from gestured.motion.features import RATE_HZ, complete_rows
from gestured.training.copies import Copy
from gestured.training.design import Design
from gestured.training.examples import Example

_STATES = (4, 6, 8, 10, 12, 15)
_MOST_STATES_PER_FRAME = 0.7
#: The largest few sizes that fit the strokes are tried: a short chain spots poorly however well it scores.
_TRIED = 2
_FLOOR = 0.02  # of the variance of like features over all movement
#: A few examples understate how a gesture varies, so the floor rises by this much divided by their number.
_DOUBT = 4.0
_SHRINK = 0.3
_ITERATIONS = 8
_MOST_DISCRETE_FEATURES = 6
_MOST_SEQUENCES = 300
_MOST_FOR_CHOOSING = 40
_BACKGROUND_FRAMES = 4000


class _Strokes(NamedTuple):
    sequences: list[Floats]
    thetas: Floats
    #: The index of the example that each is from.
    owners: list[int]


class ChainFitter:
    """`copies[0]` is the plain one. Sizes and kinds are compared on a sample of the examples."""

    def __init__(self, design: Design, copies: Sequence[Copy], kind: str) -> None:
        self.kind, self._design, self._copies = kind, design, copies
        self._parametric = bool(len(design.examples[0].theta))
        self.features = self._observed_features()
        frames = complete_rows(copies[0].rows[:, copies[0].columns(self.features)], 1)
        self._background_frames = frames[:: 1 + len(frames) // _BACKGROUND_FRAMES].copy()
        self._state_counts = _state_counts(design)
        self._sample = self._tracked_sample()
        self._subjects = [example.take.subject for example in self._sample]
        self._options = self._em_options()

    def choose_sizes(self, states: int | None) -> dict[str, Any]:
        """The number of states, unless it is given, and of any hidden units."""
        choices = {"states": [states] if states else self._state_counts}
        if self.kind == "neural":
            choices["hidden"] = list(selection.HIDDEN[:3])
        sequences, thetas, _ = self._strokes(self._sample, self._copies[:1], max(choices["states"]))
        return selection.choose(sequences, thetas, choices, groups=self._subjects, **self._options).options

    def fit(self, examples: Sequence[Example], sizes: dict[str, Any]) -> Chain:
        # Variation changes what θ would have been, so a parametric chain learns from the takes as they are.
        wanted = 1 if self._parametric else 1 + _MOST_SEQUENCES // len(examples)
        sequences, thetas, _ = self._strokes(examples, self._copies[:wanted], sizes["states"])
        return fit(sequences, thetas, **sizes, **self._options)

    def background(self, chain: Chain) -> Background:
        return fit_background(self._background_frames, chain.emissions, floor=self._options.get("floor"))

    def theta_error(self) -> float:
        """For a gesture with θ: its median held-out error, as a share of its range."""
        return float(np.median(self._held_out(self._copies[:1])[1]))

    def gain(self) -> float:
        """For a gesture with no θ: its median held-out gain over the background, in nats per frame."""
        (sequences, thetas, _), losses = self._held_out(self._copies[:2])
        background = self.background(fit(sequences, thetas, states=self._state_counts[0], **self._options))
        return float(np.median(-losses - [background.log_likelihoods(x).mean() for x in sequences]))

    def _observed_features(self) -> tuple[str, ...]:
        design = self._design
        if not family(self.kind).discrete:
            return design.features
        if self._parametric:
            raise InputError(
                f"{design.gesture} has parameters, which a {self.kind} model cannot carry; "
                "use linear or neural"
            )
        velocities = tuple(name for name in design.features if Feature.parse(name).is_velocity)
        return velocities[:_MOST_DISCRETE_FEATURES]

    def _tracked_sample(self) -> list[Example]:
        examples = self._design.examples
        sample = examples[:: 1 + len(examples) // _MOST_FOR_CHOOSING]
        tracked = [example for example in sample if len(self._sequence(self._copies[0], example, 1))]
        if not tracked:
            raise InputError(f"{sample[0]}: {self._design.gesture} is too poorly tracked to learn from")
        return tracked

    def _em_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"kind": self.kind, "shrink": _SHRINK, "iterations": _ITERATIONS}
        frames = np.concatenate(self._strokes(self._sample, self._copies[:1], 1).sequences)
        if family(self.kind).discrete:
            return options | {"dead_zone": default_dead_zone(frames)}
        floor = variance_floor(self.features, (self._background_frames.var(axis=0) + frames.var(axis=0)) / 2)
        return options | {"floor": floor * (1 + _DOUBT / len(self._design.examples))}

    def _held_out(self, copies: Sequence[Copy]) -> tuple[_Strokes, Floats]:
        """The sample's strokes, and the loss of each under a chain that has not seen it."""
        states = self._state_counts[0]
        strokes = self._strokes(self._sample, copies, states)
        folds = selection.assign_folds(len(self._sample), self._subjects)[strokes.owners]
        losses = selection.held_out_losses(
            strokes.sequences, strokes.thetas, folds, states=states, **self._options
        )
        return strokes, losses

    def _strokes(self, examples: Sequence[Example], copies: Sequence[Copy], fewest: int) -> _Strokes:
        """Each example in each copy in which it is tracked."""
        found = [
            (sequence, example.theta, index)
            for copy in copies
            for index, example in enumerate(examples)
            if len(sequence := self._sequence(copy, example, fewest))
        ]
        sequences, thetas, owners = zip(*found, strict=True)
        return _Strokes(list(sequences), np.array(thetas), list(owners))

    def _sequence(self, copy: Copy, example: Example, fewest: int) -> Floats:
        """A stroke as the engine sees it, strided back from its end, and slowed to fill `fewest` frames."""
        first, last = copy.row_at([example.start, example.end])
        stride = self._design.stride
        rows = complete_rows(copy.rows[first : last + 2, copy.columns(self.features)], fewest * stride)
        return rows[::-stride][::-1]


def _state_counts(design: Design) -> list[int]:
    frames = np.median([example.duration / design.stride * RATE_HZ for example in design.examples])
    return [n for n in _STATES if n <= max(_MOST_STATES_PER_FRAME * frames, _STATES[0])][-_TRIED:]


def variance_floor(names: tuple[str, ...], variances: Floats) -> Floats:
    """The least variance of each feature. Axes and sides share theirs, since a still one shows only noise."""
    features = [Feature.parse(name) for name in names]
    likeness = np.array([f"{f.point.rpartition('_')[2]} {f.is_velocity}" for f in features])
    pooled = np.array([variances[likeness == like].mean() for like in likeness])
    floor: Floats = _FLOOR * np.maximum(pooled, 1e-6 * pooled.max() + 1e-12)
    return floor
