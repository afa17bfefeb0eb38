"""How hidden states follow each other, whatever they emit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gestured.hmm.checks import distribution, set_fields
from gestured.hmm.probability import log
from gestured.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Dynamics:
    """`start` (N,) and `transitions` (N, N). With `must_finish`, a path has to end in the last state."""

    start: Floats
    transitions: Floats
    must_finish: bool = False

    def __post_init__(self) -> None:
        start = distribution("start", self.start, "N")
        transitions = distribution("transitions", self.transitions, len(start), len(start))
        set_fields(self, start=start, transitions=transitions)

    @cached_property
    def log_start(self) -> Floats:
        return log(self.start)

    @cached_property
    def arrivals(self) -> Floats:
        """p(j | i) at [j, i], so that the ways into a state are side by side in memory."""
        return np.ascontiguousarray(self.transitions.T)

    @cached_property
    def log_arrivals(self) -> Floats:
        return log(self.arrivals)

    @cached_property
    def log_end(self) -> Floats:
        """0 for a state in which a path may end, and −inf for the others."""
        log_end = np.full(len(self.start), -np.inf if self.must_finish else 0.0)
        log_end[-1] = 0.0
        return log_end
