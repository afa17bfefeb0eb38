"""Categorical chains. They have no θ, so c is the whole log ratio, and it is looked up by symbol.

A track's table is (chunks, D + 3**D), with a lane for each state: dead zones, then each symbol's log ratio.
"""

import numpy as np

from gestured.engine.blocks import Record, Records, Tables, in_lanes
from gestured.engine.grids import one_lane, view
from gestured.engine.lanes import WIDTH
from gestured.engine.track import Track
from gestured.engine.window import expect, newest_slot, next_row, read_frame, report
from gestured.errors import InputError
from gestured.hmm.categorical import Categorical
from gestured.jit import inlined, realtime_kernel
from gestured.support.arrays import Singles


def tabulate(track: Track, emissions: Categorical) -> Tables:
    background = track.background.emissions
    if not isinstance(background, Categorical) or not np.array_equal(
        background.dead_zone, emissions.dead_zone
    ):
        raise InputError("A categorical chain needs a categorical background with the same dead zone.")
    # A symbol that a model rules out counts as very unlikely instead, so that the ratio is always defined.
    tiny = np.finfo(float).tiny
    log_ratios = np.log2(emissions.probabilities + tiny)
    log_ratios -= np.log2(track.background.weights @ background.probabilities + tiny)
    dead_zones = np.tile(emissions.dead_zone, (len(log_ratios), 1))
    return Tables(in_lanes(np.hstack([dead_zones, log_ratios])), np.empty(0))


@realtime_kernel
def push(memory: Singles, blocks: Records, tracks: Records, features: Singles, scores: Singles) -> None:
    """Score `features` (T, F) into these blocks' lanes of `scores` (T, rows, lanes)."""
    for block in blocks:
        for row in range(len(features)):
            next_row(memory, block)
            for lane in range(block.lanes):
                track = tracks[block.first_track + lane]
                if read_frame(memory, block, track, lane, features, row):
                    _look_up(memory, block, track, lane)
            expect(memory, block)
            report(memory, block, scores, row)


@inlined
def _look_up(memory: Singles, block: Record, track: Record, lane: int) -> None:
    """Code `block.frame` as a symbol, and put its log ratios in the ring."""
    table, frame = view(memory, track.table), one_lane(view(memory, block.frame), 0)
    symbol = 0
    for i in range(track.features - 1, -1, -1):
        dead_zone = one_lane(table, 0)[0, i]
        symbol = 3 * symbol + (frame[i] > dead_zone) + (frame[i] >= -dead_zone)
    ring, (phase, slot) = one_lane(view(memory, block.ring), lane), newest_slot(block)
    for j in range(track.states):
        ring[phase, j, 0, slot] = one_lane(table, j % WIDTH)[j // WIDTH, track.features + symbol]
