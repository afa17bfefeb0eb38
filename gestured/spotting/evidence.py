"""What the verifier sees of one detector on one row. Training and recognition both gather it here."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gestured.engine import Engine, Track
from gestured.engine.track import Layout
from gestured.jit import inlined, realtime_kernel
from gestured.model.model import Detector
from gestured.support.arrays import Bools, Floats, Ints, Singles

# A plan is a row of integers: these fields, and then for each view its sizes, its columns and its lags.
LANE, STATES, SCORE, REACH, _THETA, _OCCUPANCY, _RATIO, _STRIDE, _GATE_STATE, _LEAD, _VIEWS, _FIELDS = range(
    12
)
_WORST_RATIO = -400.0


class Alignment(NamedTuple):
    """How one detector matches the window that ends on one row."""

    score: float
    theta: Floats
    #: The rows spent in each state.
    durations: Floats


def build_engine(
    detectors: Sequence[Detector], columns: Mapping[str, int], steps: int = 1
) -> tuple[Engine, Ints]:
    """An engine for these detectors over rows with these columns, and a plan for each."""
    tracks = [
        Track(p.chain, p.background, tuple(columns[name] for name in p.features), p.stride) for p in detectors
    ]
    engine = Engine(tracks, steps=steps)
    entries = [
        plan_of(p, engine.layout, lane, columns) for p, lane in zip(detectors, engine.lanes, strict=True)
    ]
    width = max(map(len, entries))
    return engine, np.array([plan + [0] * (width - len(plan)) for plan in entries], np.int64)


def plan_of(detector: Detector, layout: Layout, lane: int, columns: Mapping[str, int]) -> list[int]:
    plan = [lane, detector.states, layout.score, layout.reach, layout.theta, layout.occupancy, layout.ratio]
    plan += [detector.stride, detector.gate_state, columns[detector.features[0]], len(detector.views)]
    for view in detector.views:
        plan += [len(view.features), len(view.lags), *(columns[name] for name in view.features), *view.lags]
    return plan


def alignment(detector: Detector, plan: Ints, scores: Singles) -> Alignment:
    """From the engine's output for one row."""
    own = scores[:, plan[LANE]].astype(np.float64)
    theta = own[plan[_THETA] :][: len(detector.chain.bounds)]
    return Alignment(own[plan[SCORE]], theta, own[plan[_OCCUPANCY] :][: detector.states] * detector.stride)


@inlined
def passes_gate(scores: Singles, index: int, plan: Ints, gate: float) -> bool:
    for state in range(plan[_GATE_STATE], plan[STATES]):
        if scores[index, plan[REACH] + state, plan[LANE]] > gate:
            return True
    return False


@inlined
def stroke_rows(scores: Singles, index: int, plan: Ints) -> float:
    """The length of the stroke that the chain has matched."""
    frames = 0.0
    for state in range(plan[STATES]):
        frames += scores[index, plan[_OCCUPANCY] + state, plan[LANE]]
    return float(frames * plan[_STRIDE])


@inlined
def unbroken_rows(rows: Singles, row: int, plan: Ints, before: int) -> int:
    """How many rows before `row` were tracked without a break, given that count for the row before."""
    return 0 if row == 0 or math.isnan(rows[row - 1, plan[_LEAD]]) else before + 1


@inlined
def gather(
    rows: Singles, row: int, unbroken: int, scores: Singles, index: int, plan: Ints, out: Singles
) -> None:
    """Fill `out` (evidence_size,) for `rows[row]`, whose engine output is `scores[index]`.

    A view never reaches back over a loss of tracking: the oldest row since then stands in for earlier ones.
    """
    lane, states = plan[LANE], plan[STATES]
    out[0] = _squash(scores[index, plan[SCORE], lane] / np.float32(states))
    for state in range(states):
        occupancy = max(scores[index, plan[_OCCUPANCY] + state, lane], np.float32(0.5))
        out[1 + state] = math.sqrt(occupancy)
        out[1 + states + state] = _squash(scores[index, plan[_RATIO] + state, lane] / occupancy)
    at, view = 1 + 2 * states, _FIELDS
    for _ in range(plan[_VIEWS]):
        features, lags = plan[view], plan[view + 1]
        columns = plan[view + 2 :]
        for lag in range(lags):
            past, part = rows[max(row - min(columns[features + lag], unbroken), 0)], out[at:]
            for feature in range(features):
                # A signed index would be checked for its sign.
                part[feature] = past[np.uint64(columns[feature])]
            at += features
        view += 2 + features + lags


@realtime_kernel
def gate_many(scores: Singles, plan: Ints, gate: float, out: Bools) -> None:
    """`out` has an entry for each row of `scores`."""
    for index in range(len(scores)):
        out[index] = passes_gate(scores, index, plan, gate)


@realtime_kernel
def gather_many(rows: Singles, scores: Singles, indices: Ints, plan: Ints, out: Singles) -> None:
    """`scores[i]` belongs to `rows[i]`; `out` has one row for each of `indices`, which rise."""
    row = unbroken = 0
    for n in range(len(indices)):
        while row < indices[n]:
            row += 1
            unbroken = unbroken_rows(rows, row, plan, unbroken)
        gather(rows, row, unbroken, scores, row, plan, out[n])


@inlined
def _squash(ratio: float) -> float:
    """Log ratios have long tails, and that of a chain that cannot finish has no bound."""
    ratio = max(ratio, _WORST_RATIO)
    return ratio / math.sqrt(1 + abs(ratio))
