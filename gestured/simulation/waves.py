"""A wave of greeting: the hand is raised, and goes from side to side a few times."""

import numpy as np

from gestured.motion.body import Side
from gestured.simulation.actor import Actor, Span
from gestured.simulation.geometry import OUTWARD, minimum_jerk, unit

_SAMPLES_PER_CYCLE = 24
#: A wave is plain to see after this many cycles.
_EVIDENT_CYCLES = 1.5
#: How far the wrist goes to either side, in arm lengths.
_HALF_WIDTHS = ((0.0, 0.04), (0.04, 0.1), (0.07, 0.22), (0.2, 0.45))


def wave(actor: Actor, side: Side) -> Span:
    """Some wave from the wrist alone, most from the elbow, and some with the whole arm over the head."""
    person = actor.person
    half_width = actor.between(*_HALF_WIDTHS[actor.rng.integers(len(_HALF_WIDTHS))])
    up = actor.rng.triangular(-0.12, 0.1, 0.5) + 1.5 * half_width
    # The hand rises to the middle of its swing, or to the outer end.
    from_outside = actor.chance(0.5)
    place = person.spot(
        side,
        actor.between(0.0, 0.35) + from_outside * half_width,
        up - from_outside * half_width**2,
        actor.between(0.1, 0.85),
    )
    rise_s = actor.travel_s({side: place}) / actor.between(1.0, 1.7)
    detour = person.offset(side, actor.between(0.0, 0.4), 0.0, 0.0)
    upright = unit(
        actor.rng.normal(((0.35 * from_outside - 0.2) * OUTWARD[side], 1.0, -0.45), (0.2, 0.0, 0.3))
    )
    actor.reach({side: place}, rise_s, arc=actor.between(0.0, 0.8), bow=detour, aim=upright)
    actor.wait(actor.between(-0.4, 0.1) * rise_s)

    rate_hz = actor.between(1.4, 3.3) / (1 + 1.4 * half_width)
    cycles = actor.between(1.6, 3.2) if actor.chance(0.7) else actor.between(3.0, 7.0)
    turns = np.linspace(0.0, cycles, round(cycles * _SAMPLES_PER_CYCLE))[:, None]
    fade = minimum_jerk(np.minimum(1.0, 4 * np.minimum(turns, cycles - turns)))
    fade *= 1 + 0.15 * np.sin(actor.between(1, 3) * turns + actor.between(0, 6))
    inward_first = actor.chance(0.7)
    swing = fade * np.sin(2 * np.pi * turns + np.pi * inward_first + 0.3 * np.sin(2 * turns))
    if from_outside:
        swing = np.cos(2 * np.pi * turns + 0.3 * np.sin(2 * turns)) * (1 + 0.15 * np.sin(2 * turns))
    # The forearm turns about the elbow, so the hand dips at either end.
    path = swing * person.offset(side, half_width, *actor.rng.normal(0.0, 0.2 * half_width, 2))
    path += swing**2 * person.offset(side, 0.0, -(half_width**2), 0.0)
    tilt = actor.between(0.27 if half_width < 0.06 else 0.1, 0.6) * actor.rng.normal(
        (OUTWARD[side], 0, 0), (0, 0.3, 0.3)
    )
    actor.trace(side, path - path[0], cycles / rate_hz, aim=(swing - swing[0]) * tilt)
    start = actor.now
    actor.wait(cycles / rate_hz)
    return Span(start, actor.now, start + _EVIDENT_CYCLES / rate_hz)
