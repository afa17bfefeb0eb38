"""Forward–backward over one block's window, for every kind of model. `blocks` gives each array's shape.

The ring has one phase for each remainder of the row number by the stride. A phase holds a whole window, and
a new frame replaces its oldest. Arrays over the window share the ring's slots, so that sums over time need
not know where it starts.
"""

from gestured.engine.blocks import Record
from gestured.engine.grids import one_lane, store_lanes, view
from gestured.engine.lanes import minimum, splat, where
from gestured.engine.logarithms import BITS_PER_NAT, log2_add
from gestured.engine.track import IMPOSSIBLE, MAX_STRIDE, WINDOW
from gestured.jit import inlined
from gestured.support.arrays import Singles

LARGEST_FEATURE = 1e9  # Anything beyond is no measurement, and counts as missing.
_FEASIBLE = IMPOSSIBLE / 100  # The bounds on c and u keep every real path far above this.
_NEGLIGIBLE_POSTERIOR = 1e-12  # Flushed to zero before it can become a slow denormal number.
_NATS_PER_BIT = 1 / BITS_PER_NAT


@inlined
def newest_slot(block: Record) -> tuple[int, int]:
    """The ring's phase and slot for the current row."""
    return block.rows_seen % block.stride, block.rows_seen // block.stride % WINDOW


@inlined
def next_row(memory: Singles, block: Record) -> None:
    age = view(memory, block.age)
    age[0] = minimum(age[0] + 1.0, WINDOW * MAX_STRIDE)
    block.rows_seen += 1


@inlined
def read_frame(memory: Singles, block: Record, track: Record, lane: int, features: Singles, row: int) -> bool:
    """Put a track's features in `block.frame`, each in every lane. If one is missing, empty its window."""
    columns, frame = one_lane(view(memory, track.columns), 0), view(memory, block.frame)
    for i in range(track.features):
        value = features[row, int(columns[i])]
        if not -LARGEST_FEATURE < value < LARGEST_FEATURE:
            one_lane(view(memory, block.age), lane)[0] = 0.0
            return False
        frame[i] = value
    return True


@inlined
def expect(memory: Singles, block: Record) -> None:
    """The E step: from the ring and `block.means`, find score, reach, occupancy, ratio and pull."""
    phase, newest = newest_slot(block)
    _forward(memory, block, phase, newest)
    _backward(memory, block, newest)
    _sum_over_window(memory, block, phase)


@inlined
def _forward(memory: Singles, block: Record, phase: int, newest: int) -> None:
    """Leaves in `posteriors` the probability that a path which is in a state was there a frame earlier."""
    log_stay, log_enter = view(memory, block.log_stay), view(memory, block.log_enter)
    log_ratios, stayed = view(memory, block.log_ratios), view(memory, block.posteriors)
    log_alpha, age = view(memory, block.reach), view(memory, block.age)[0]
    ring, means = view(memory, block.ring), view(memory, block.means)
    states, terms, stride, slot = block.states, block.terms, block.stride, newest
    for j in range(log_alpha.shape[0]):
        log_alpha[j] = IMPOSSIBLE
    for t in range(WINDOW):
        slot = slot + 1 if slot < WINDOW - 1 else 0
        # A path may begin at any frame since the last missing one, so older slots need no clearing.
        before = where(age > (WINDOW - 1 - t) * stride, 0.0, IMPOSSIBLE)
        for j in range(states if states <= t else t + 1):
            here = log_alpha[j]
            arrived, stayed[j, slot] = log2_add(here + log_stay[j], before + log_enter[j])
            # Here rather than in a pass of its own, this fills the wait for the sum above.
            log_ratio = ring[phase, j, 0, slot]
            for m in range(terms):
                miss = ring[phase, j, 1 + m, slot] - means[j, m]
                log_ratio -= miss * miss
            log_ratios[j, slot] = log_ratio
            log_alpha[j] = arrived + log_ratio
            before = here


@inlined
def _backward(memory: Singles, block: Record, newest: int) -> None:
    """Turns the probabilities of having stayed into γ, in place. Where no path finishes, γ is 0."""
    posteriors, flow = view(memory, block.posteriors), view(memory, block.flow)
    is_last, log_alpha = view(memory, block.is_last), view(memory, block.reach)
    states, slot, score = block.states, newest, splat(0.0)
    for j in range(states):
        flow[j] = where(log_alpha[j] > _FEASIBLE, is_last[j], 0.0)
        score = where(is_last[j] > 0.0, log_alpha[j], score)
    view(memory, block.score)[0] = score
    for _ in range(WINDOW):
        advanced = splat(0.0)
        for j in range(states - 1, -1, -1):
            gamma = flow[j]
            stayed = gamma * posteriors[j, slot]
            posteriors[j, slot] = gamma
            earlier = stayed + advanced
            flow[j] = where(earlier > _NEGLIGIBLE_POSTERIOR, earlier, 0.0)
            advanced = gamma - stayed
        slot = slot - 1 if slot > 0 else WINDOW - 1


@inlined
def _sum_over_window(memory: Singles, block: Record, phase: int) -> None:
    ring, means = view(memory, block.ring), view(memory, block.means)
    posteriors, log_ratios = view(memory, block.posteriors), view(memory, block.log_ratios)
    occupancy, ratio, pull = (
        view(memory, block.occupancy),
        view(memory, block.ratio),
        view(memory, block.pull),
    )
    for j in range(block.states):
        frames = evidence = splat(0.0)
        for slot in range(WINDOW):
            frames += posteriors[j, slot]
            evidence += posteriors[j, slot] * log_ratios[j, slot]
        occupancy[j], ratio[j] = frames, evidence
        for m in range(block.terms):
            total = splat(0.0)
            for slot in range(WINDOW):
                total += posteriors[j, slot] * ring[phase, j, 1 + m, slot]
            pull[j, m] = total - frames * means[j, m]


@inlined
def report(memory: Singles, block: Record, scores: Singles, row: int) -> None:
    """Write the block's lanes of `scores[row]` in the order of `Layout`, in nats and θ's own units."""
    theta, centre = view(memory, block.theta), view(memory, block.centre)
    half_range, reach = view(memory, block.half_range), view(memory, block.reach)
    occupancy, ratio = view(memory, block.occupancy), view(memory, block.ratio)
    first, count, d, n = block.first_lane, block.lanes, theta.shape[0], reach.shape[0]
    score = view(memory, block.score)[0]
    store_lanes(scores, (row, 0, first), count, where(score > _FEASIBLE, score * _NATS_PER_BIT, IMPOSSIBLE))
    for k in range(d):
        # With nothing in the window, the next gesture starts afresh.
        theta[k] = where(score > _FEASIBLE, theta[k], 0.0)
        store_lanes(scores, (row, 1 + k, first), count, centre[k] + half_range[k] * theta[k])
    for j in range(n):
        exists = splat(1.0 if j < block.states else 0.0)
        reached = where(reach[j] > _FEASIBLE, reach[j] * _NATS_PER_BIT, IMPOSSIBLE)
        store_lanes(scores, (row, 1 + d + j, first), count, occupancy[j] * exists)
        store_lanes(scores, (row, 1 + d + n + j, first), count, ratio[j] * (exists * _NATS_PER_BIT))
        store_lanes(scores, (row, 1 + d + 2 * n + j, first), count, reached)
