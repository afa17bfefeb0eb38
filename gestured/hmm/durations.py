"""Keep a path from rushing through a state.

A state's likeliest stay is one frame. So a path can all but skip a state, and a θ that only that state
depends on is then read from whichever frame it was given.
"""

import numpy as np

from gestured.errors import InputError
from gestured.hmm.chain import Chain
from gestured.hmm.em import MAX_STATES


def with_minimum_durations(chain: Chain, share: float) -> Chain:
    """A left-to-right chain in which each state lasts at least `share` of its mean duration.

    Each state becomes a row of copies, and keeps its mean duration. The last has none, and stays single.
    """
    if not 0 <= share <= 1:
        raise InputError(f"share must be from 0 to 1, not {share}")
    advance = np.diag(chain.transitions, 1)
    if chain.start[1:].any() or np.tril(chain.transitions, -1).any() or np.triu(chain.transitions, 2).any():
        raise InputError("minimum durations need a left-to-right chain with no skips")
    if (share > MAX_STATES * advance).any() or not advance.all():
        raise InputError(f"a state of this chain lasts so long that it would need over {MAX_STATES} copies")
    copies = np.append(np.maximum(1, np.round(share / advance)), 1).astype(np.int64)
    states = np.repeat(np.arange(len(copies)), copies)
    onward = np.minimum(1.0, copies[:-1] * advance)[states[:-1]]
    transitions = np.diag(1 - np.append(onward, 0.0)) + np.diag(onward, 1)
    start = np.eye(len(states))[0]
    return Chain(start, transitions, chain.emissions.of_states(states), chain.bounds, chain.must_finish)
