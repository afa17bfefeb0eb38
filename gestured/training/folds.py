"""Which part of the takes each fold of cross-validation holds out."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from gestured.motion.labels import Take
from gestured.support.arrays import Floats, Ints
from gestured.training.examples import Example


class Folds:
    """Deals time on the dataset's clock into folds.

    It deals whole people if every gesture then has examples in all folds but one. Otherwise it deals
    each gesture's examples in turn, each with the time around it.
    """

    def __init__(self, examples: Sequence[Example], offsets: Mapping[Take, float], count: int) -> None:
        self._offsets = offsets
        subjects = dict.fromkeys(take.subject for take in [*(e.take for e in examples), *offsets])
        person = {subject: index % count for index, subject in enumerate(subjects)}
        spread = Counter(
            gesture for gesture, _ in {(e.label.gesture, person[e.take.subject]) for e in examples}
        )
        if min(spread.values()) >= count - 1:
            self._edges = np.array([offset + take.recording.t[0] - 0.5 for take, offset in offsets.items()])[
                1:
            ]
            self._folds = np.array([person[take.subject] for take in offsets])
            return
        ordered = sorted(examples, key=lambda e: offsets[e.take] + e.end)
        starts, ends = np.array([np.add((e.start, e.end), offsets[e.take]) for e in ordered]).T
        dealt: Counter[str] = Counter()
        turns = []
        for example in ordered:
            turns.append(dealt[example.label.gesture] % count)
            dealt[example.label.gesture] += 1
        self._edges, self._folds = np.sort((ends[:-1] + starts[1:]) / 2), np.array(turns)

    def at(self, t: Floats) -> Ints:
        """The fold of each moment, or −1 for NaN."""
        return np.where(np.isnan(t), -1, self._folds[np.searchsorted(self._edges, t)])

    def takes(self, fold: int) -> list[Take]:
        """Those of which this fold holds out some."""
        return [take for take, offset in self._offsets.items() if fold in self.at(take.recording.t + offset)]
