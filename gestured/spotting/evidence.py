"""What the verifier sees of one pattern on one row. Training and recognition both gather it here."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gestured.arrays import Floats, Ints, Singles
from gestured.engine import Engine, Track
from gestured.jit import inlined, realtime_kernel
from gestured.model.model import Pattern

# A plan is a row of integers: these fields, then the context's columns, then the lags.
LANE, STATES, SCORE, REACH, _THETA, _OCCUPANCY, _RATIO, _COLUMNS, _LAGS, _FIELDS = range(10)


class Alignment(NamedTuple):
    """How one pattern matches the window that ends on one row."""

    score: float
    theta: Floats
    #: The rows spent in each state.
    durations: Floats


def build_engine(patterns: Sequence[Pattern], names: Sequence[str], steps: int = 1) -> tuple[Engine, Ints]:
    """An engine for these patterns over rows of the named features, and a plan for each."""
    column = {name: index for index, name in enumerate(names)}
    tracks = [
        Track(p.chain, p.background, tuple(column[name] for name in p.features), p.stride) for p in patterns
    ]
    engine = Engine(tracks, steps=steps)
    layout = engine.layout
    plans = np.zeros((len(patterns), _FIELDS + max(len(p.context) + len(p.lags) for p in patterns)), np.int64)
    offsets = (layout.score, layout.reach, layout.theta, layout.occupancy, layout.ratio)
    for plan, pattern, lane in zip(plans, patterns, engine.lanes, strict=True):
        context, lags = [column[name] for name in pattern.context], sorted(pattern.lags)
        entries = [lane, pattern.states, *offsets, len(context), len(lags), *context, *lags]
        plan[: len(entries)] = entries
    return engine, plans


def alignment(pattern: Pattern, plan: Ints, scores: Singles) -> Alignment:
    """From the engine's output for one row."""
    own = scores[:, plan[LANE]].astype(np.float64)
    theta = own[plan[_THETA] :][: len(pattern.chain.bounds)]
    return Alignment(own[plan[SCORE]], theta, own[plan[_OCCUPANCY] :][: pattern.states] * pattern.stride)


@inlined
def gather(rows: Singles, row: int, scores: Singles, index: int, plan: Ints, out: Singles) -> None:
    """Fill `out` (evidence_size,) for `rows[row]`, whose engine output is `scores[index]`.

    The context never reaches back over a break: the oldest row since then stands in for earlier ones.
    """
    lane, states, columns = plan[LANE], plan[STATES], plan[_COLUMNS]
    out[0] = _squash(scores[index, plan[SCORE], lane] / states)
    for state in range(states):
        occupancy = max(scores[index, plan[_OCCUPANCY] + state, lane], 0.5)
        out[1 + state] = math.sqrt(occupancy)
        out[1 + states + state] = _squash(scores[index, plan[_RATIO] + state, lane] / occupancy)
    at, past = 1 + 2 * states, row
    for lag in range(plan[_LAGS]):
        wanted = max(row - plan[_FIELDS + columns + lag], 0)
        while past > wanted and not math.isnan(rows[past - 1, plan[_FIELDS]]):
            past -= 1
        for column in range(columns):
            out[at] = rows[past, plan[_FIELDS + column]]
            at += 1


@realtime_kernel
def gather_many(rows: Singles, first: int, scores: Singles, indices: Ints, plan: Ints, out: Singles) -> None:
    """`scores[0]` belongs to `rows[first]`; `out` has one row for each of `indices`."""
    for n in range(len(indices)):
        gather(rows, first + indices[n], scores, indices[n], plan, out[n])


@inlined
def _squash(ratio: float) -> float:
    """Log ratios have long tails."""
    return ratio / math.sqrt(1 + abs(ratio))
