"""Everything that models learn from: the takes, simulated everyday movement, and varied copies of both."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from gestured.arrays import Floats
from gestured.motion.features import RATE_HZ
from gestured.motion.labels import Take
from gestured.motion.recording import Recording
from gestured.simulation import BUNDLED, Tracker, perform
from gestured.training.copies import Copy, plain_copy
from gestured.training.design import Design
from gestured.training.examples import Example
from gestured.training.reel import Reel
from gestured.training.variation import varied_copy

#: Varied copies are made until each variant has about this many examples, or there are this many rows.
_WANTED_EXAMPLES, _WANTED_ROWS = 400, 800_000
_COPIES = (1, 24)
#: With many people the takes hold the real variety, which more would only blur.
_PEOPLE, _STRENGTHS = (10, 150), (1.0, 0.35)
_SIMULATED_TAKE_S = 60.0
_SIMULATED_TAKES = (12, 40)
_EXAMPLES_PER_SIMULATED_TAKE = 8
_STROKE_M = 0.5
_SEED = 7_000_000


class Material:
    """The user's takes, and from `simulated_from` on everyday movement, so that users need no background.

    `copies[0]` is plain and the rest are varied. Only the first two reach beyond the user's takes.
    """

    def __init__(self, own: Reel, designs: Sequence[Design], parallel: Callable[..., Iterable[Copy]]) -> None:
        examples = [example for design in designs for example in design.examples]
        size = float(np.median([example.extents.max() for example in examples]))
        people = len({example.take.subject for example in examples})
        names = tuple(dict.fromkeys(name for design in designs for name in design.all_features))
        self._reel = Reel.of([*own.takes, *_everyday_takes(own, examples, size)])
        self.simulated_from = float(own.recording.t[-1]) + 0.1
        self.strength = float(np.interp(people, _PEOPLE, _STRENGTHS))

        def make(index: int) -> Copy:
            if index == 0:
                return plain_copy(self._reel, names)
            until = np.inf if index == 1 else self.simulated_from
            return varied_copy(self._reel, names, until, size, self.strength, seed=index)

        self.copies = list(parallel(make, range(1 + _varied_copies(designs, self.simulated_from))))
        self.rows = sum(len(copy.t) for copy in self.copies)

    def weight_at(self, t: Floats) -> Floats:
        """Simulated movement is in two copies and the examples in all, which would make a false alarm cheap.

        Making up the whole difference costs recall, since near misses are commoner there than in life.
        """
        return np.where(t >= self.simulated_from, np.sqrt(len(self.copies) / 2), 1.0)

    def subjects_at(self, t: Floats) -> np.ndarray:
        return np.array([take.subject for take in self._reel.takes])[self._reel.take_at(t)]


def _varied_copies(designs: Sequence[Design], duration_s: float) -> int:
    examples = np.median([len(design.examples) for design in designs])
    return int(np.clip(min(_WANTED_EXAMPLES / examples, _WANTED_ROWS / RATE_HZ / duration_s), *_COPIES))


def _everyday_takes(own: Reel, examples: Sequence[Example], size: float) -> list[Take]:
    # A 2-D recording may be in any unit.
    scale = 1.0 if any(example.tracked[:, 2].any() for example in examples) else size / _STROKE_M
    count = int(np.clip(len(examples) // _EXAMPLES_PER_SIMULATED_TAKE, *_SIMULATED_TAKES))
    # A new gesture will run beside the bundled ones, and should leave them alone.
    labelled = {label.gesture for take in own.takes for label in take.labels}
    others = tuple(name for name in BUNDLED if name not in labelled)
    return [_everyday_take(_SEED + k, scale, others if k % 2 else ()) for k in range(count)]


def _everyday_take(seed: int, scale: float, gestures: tuple[str, ...]) -> Take:
    recording = perform(seed, _SIMULATED_TAKE_S, gestures=gestures, tracker=Tracker.random(seed)).recording
    return Take(
        "everyday movement", Recording(recording.t, recording.points * scale), subject=f"simulated {seed}"
    )
