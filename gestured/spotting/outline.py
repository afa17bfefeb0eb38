"""Comparing gestures by what the whole body does over a whole stretch."""

from collections.abc import Sequence

import numpy as np

from gestured.hmm.chain import Chain
from gestured.hmm.gaussian import Gaussian
from gestured.hmm.inference import log_likelihood
from gestured.model.model import Outline
from gestured.motion.features import complete_rows, measure
from gestured.motion.recording import Recording
from gestured.motion.strokes import Activity
from gestured.support.arrays import Floats


def outline_scores(
    outlines: Sequence[Outline | None], recording: Recording, start: float, end: float
) -> Floats:
    """Each outline's log-likelihood, or all 0 where they cannot be compared."""
    present = [outline for outline in outlines if outline]
    if len(present) < len(outlines) or len({outline.features for outline in present}) != 1:
        return np.zeros(len(outlines))
    rows, t = measure(recording, present[0].features)
    first, last = Activity(recording).outlined(start, end)
    frames = complete_rows(rows[(t >= first) & (t <= last)], max(len(o.chain.start) for o in present))
    if not len(frames):
        return np.zeros(len(outlines))
    return np.array([_heavy_tailed_log_likelihood(outline.chain, frames) for outline in present])


def _heavy_tailed_log_likelihood(chain: Chain, frames: Floats) -> float:
    """With Student's t in place of each Gaussian, so that a few mistracked frames cannot decide the winner.

    It has a degree of freedom for each feature. A constant that all outlines share is left out.
    """
    emissions, features = chain.emissions, frames.shape[1]
    assert isinstance(emissions, Gaussian)
    peaks = emissions.log_likelihoods(emissions.mean()).diagonal()
    squared_distances = 2 * (peaks - emissions.log_likelihoods(frames))
    return log_likelihood(chain.dynamics, peaks - features * np.log1p(squared_distances / features))
