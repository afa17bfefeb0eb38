"""A whole model: how states follow each other, what they emit, and the θ that it accepts."""

from dataclasses import dataclass
from functools import cached_property

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.checks import finite, set_fields
from gestured.hmm.dynamics import Dynamics
from gestured.hmm.emissions import Emissions
from gestured.hmm.forward_backward import Expectations, expectations
from gestured.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Chain:
    """`start` (N,), `transitions` (N, N) from row to column, and `bounds` (d, 2): each θ's low and high.

    With `must_finish`, only paths that end in the last state count.
    """

    start: Floats
    transitions: Floats
    emissions: Emissions
    bounds: Floats
    must_finish: bool

    def __post_init__(self) -> None:
        states, _, parameters = self.emissions.shape
        bounds = finite("bounds", self.bounds, parameters, 2)
        if (bounds[:, 0] > bounds[:, 1]).any():
            raise InputError("bounds must give each parameter's low value before its high one")
        set_fields(self, start=finite("start", self.start, states), bounds=bounds)
        set_fields(self, transitions=self.dynamics.transitions)

    @cached_property
    def dynamics(self) -> Dynamics:
        """The part of the model that `gestured.hmm.inference` needs."""
        return Dynamics(self.start, self.transitions, self.must_finish)

    def expectations(self, batch: Batch, thetas: Floats) -> Expectations:
        """The E step, with one row of `thetas` (K, d) for each sequence."""
        return expectations(self.dynamics, self.emissions.evidence(batch, thetas), batch.edges)
