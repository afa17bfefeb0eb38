"""What goes into the engine, and how its results are laid out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gestured.errors import InputError
from gestured.hmm.background import Background
from gestured.hmm.chain import Chain

WINDOW = 30
IMPOSSIBLE = -1e30  # Stands for log 0, but can be added and subtracted without making NaN.
MAX_STRIDE = 64


@dataclass(frozen=True)
class Track:
    """One chain, watching some columns of the feature rows through a window of every `stride`-th row."""

    chain: Chain
    background: Background
    columns: tuple[int, ...]
    stride: int

    def __post_init__(self) -> None:
        transitions = self.chain.transitions
        if np.tril(transitions, -1).any() or np.triu(transitions, 2).any():
            raise InputError("The engine needs a left-to-right chain, in which each state stays or advances.")
        if len(transitions) > WINDOW:
            raise InputError(f"A chain of {len(transitions)} states cannot finish in {WINDOW} frames.")
        if not 1 <= self.stride <= MAX_STRIDE:
            raise InputError(f"The stride is {self.stride}; it must be from 1 to {MAX_STRIDE}.")
        features, background = self.chain.emissions.shape[1], self.background.emissions.shape[1]
        if len(self.columns) != features or min(self.columns) < 0:
            raise InputError(f"The columns are {self.columns}; give {features} indices, each from 0 up.")
        if background != features:
            raise InputError(f"The chain observes {features} features, but its background {background}.")


class Layout(NamedTuple):
    """The first row of each result in `scores[frame, row, lane]`. State j or parameter j is j rows further.

    Rows beyond a track's own parameters or states hold 0, or `IMPOSSIBLE` under `reach`.
    """

    score: int  # log likelihood ratio against the background, over all paths that end in the last state
    theta: int
    occupancy: int  # expected number of the window's frames in each state
    ratio: int  # each state's share of the evidence: the sum over frames of γ times the log ratio
    reach: int  # like `score`, for paths that end in each state
