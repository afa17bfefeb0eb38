"""What people do in front of a screen when they are not gesturing.

Places are in arm lengths from the shoulder: outward, up, forward.
"""

import math
from collections.abc import Callable

import numpy as np

from gestured.arrays import Floats
from gestured.motion.body import SIDES, Side
from gestured.simulation.actor import Actor
from gestured.simulation.geometry import OTHER, OUTWARD, direction, length, minimum_jerk
from gestured.simulation.person import RESTING

Box = tuple[tuple[float, float], tuple[float, float], tuple[float, float]]

_EAR: Box = ((-0.2, 0.05), (0.0, 0.3), (0.08, 0.3))
_MOUTH: Box = ((-0.3, -0.05), (-0.1, 0.22), (0.22, 0.45))
_CROWN: Box = ((-0.25, 0.1), (0.3, 0.6), (-0.15, 0.25))
_CHEST: Box = ((-0.35, 0.0), (-0.5, -0.15), (0.25, 0.48))
_FAR_SHOULDER: Box = ((-0.65, -0.4), (-0.45, 0.05), (0.12, 0.3))
_POCKET: Box = ((0.0, 0.2), (-0.85, -0.6), (-0.2, 0.2))
_TABLE: Box = ((-0.35, 0.5), (-0.88, -0.55), (0.3, 0.68))
_SHELF: Box = ((-0.1, 0.4), (0.88, 1.0), (0.0, 0.3))
_BOARD: Box = ((-0.25, 0.3), (-0.15, 0.42), (0.35, 0.56))
_TALK: Box = ((-0.25, 0.35), (-0.72, -0.32), (0.22, 0.5))
_HELLO: Box = ((0.1, 0.5), (0.0, 0.55), (0.1, 0.38))
_ASIDE: Box = ((0.75, 1.0), (-0.5, 0.4), (-0.15, 0.15))
_ALOFT: Box = ((0.4, 0.9), (0.22, 0.7), (0.1, 0.7))
_ANYWHERE: Box = ((-0.5, 0.9), (-1.0, 0.7), (-0.1, 0.6))


def _within(actor: Actor, side: Side, box: Box) -> Floats:
    return actor.person.spot(side, *(actor.between(*extent) for extent in box))


def _go(actor: Actor, box: Box, *sides: Side, haste: float = 1.0) -> None:
    """Two hands go to nearly mirrored places."""
    place = _within(actor, sides[0], box)
    places = {sides[0]: place}
    for side in sides[1:]:
        places[side] = place * (-1, 1, 1) + actor.rng.normal(0.0, 0.025, 3)
    actor.move(places, haste * actor.between(0.8, 1.25))


def _one_or_both(actor: Actor, both: float) -> tuple[Side, ...]:
    return SIDES if actor.chance(both) else (actor.some_side(),)


def _fiddle(actor: Actor, sides: tuple[Side, ...], size_m: float, rate_hz: float, duration_s: float) -> None:
    actor.swing({side: list(actor.rng.normal(0.0, size_m, (2, 3))) for side in sides}, rate_hz, duration_s)


def step_to(actor: Actor, x_m: float | None) -> None:
    """Stand as usual, at this place or else where one is, and bring the hands to rest."""
    trunk = actor.trunk.goal
    usual = np.array(
        [trunk[0] if x_m is None else x_m, *trunk[1:3], math.radians(actor.person.turn_deg), 0.0]
    )
    duration_s = float(np.abs(usual - trunk).max())
    settled = actor.now + (0.6 + duration_s if duration_s > 0.2 else 0.0)
    actor.carry(usual, 0.6 + duration_s)
    actor.rest(haste=1.3)
    actor.now = max(actor.now, settled) + 0.2


def idle(actor: Actor) -> None:
    """Shift the weight, glance about and fidget."""
    actor.look(direction(actor.between(-50, 50), actor.between(-30, 10)))
    home = np.array([*actor.trunk.goal[:3] * 0.7, math.radians(actor.person.turn_deg), 0.0])
    actor.carry(home + actor.rng.normal(0.0, (0.04, 0.003, 0.03, 0.06, 0.025)), 1.0)
    _fiddle(actor, SIDES, actor.between(0.0, 0.012), actor.between(0.3, 1.0), actor.between(1.0, 3.0))


def change_posture(actor: Actor) -> None:
    """Try a posture or two, and go back to the usual one."""
    postures = list(RESTING)
    for _ in range(actor.rng.integers(1, 3)):
        actor.posture = postures[actor.rng.integers(len(postures))]
        actor.rest(haste=actor.between(0.8, 1.5))
        actor.wait(actor.between(0.3, 1.5))
    actor.posture = actor.person.posture


def phone(actor: Actor) -> None:
    side = actor.some_side()
    if actor.chance(0.5):
        _go(actor, _POCKET, side)
    sides = SIDES if actor.chance(0.4) else (side,)
    _go(actor, ((-0.3, -0.18), (-0.5, -0.15), (0.28, 0.46)), *sides)
    _fiddle(actor, sides, 0.006, 1.5, actor.between(0.5, 2.5))
    if actor.chance(0.6):
        _go(actor, _EAR, side)
        _fiddle(actor, (side,), 0.008, 0.5, actor.between(1.0, 3.0))


def drink(actor: Actor) -> None:
    side = actor.some_side()
    for _ in range(actor.rng.integers(1, 3)):
        _go(actor, _TABLE if actor.chance(0.5) else _CHEST, side)
        actor.wait(actor.between(0.1, 0.8))
        _go(actor, _MOUTH, side, haste=0.85)
        actor.wait(actor.between(0.4, 2.0))


def groom(actor: Actor) -> None:
    """Scratch, rub, brush teeth or tidy hair."""
    sides = _one_or_both(actor, 0.2)
    for _ in range(actor.rng.integers(1, 3)):
        boxes = (_EAR, _MOUTH, _CROWN, _CHEST, _FAR_SHOULDER, _POCKET)
        _go(actor, boxes[actor.rng.integers(len(boxes))], *sides, haste=1.15)
        _fiddle(actor, sides, actor.between(0.003, 0.02), actor.between(1.5, 4.0), actor.between(0.2, 2.0))


def work_at_table(actor: Actor) -> None:
    """Stir, chop, wipe or type, with the other hand steadying."""
    side = actor.some_side()
    _go(actor, _TABLE, side)
    actor.wait(-0.3)
    _go(actor, _TABLE, OTHER[side])
    _fiddle(actor, (side,), actor.between(0.01, 0.06), actor.between(0.8, 2.5), actor.between(1.5, 4.0))


def write_on_board(actor: Actor) -> None:
    side = actor.some_side()
    for _ in range(actor.rng.integers(1, 4)):
        _go(actor, _BOARD, side, haste=0.85)
        duration_s = actor.between(1.0, 2.5)
        actor.trace(side, np.linspace((0, 0, 0), (actor.between(0.03, 0.15), -0.02, 0), 2), duration_s)
        _fiddle(actor, (side,), 0.012, actor.between(1.5, 3.0), duration_s)


def talk(actor: Actor) -> None:
    """Beats of one hand or both, which never settle."""
    sides = _one_or_both(actor, 0.5)
    for _ in range(actor.rng.integers(3, 8)):
        _go(actor, _TALK, *(sides if actor.chance(0.6) else (actor.some_side(),)), haste=1.3)
        actor.wait(actor.between(-0.25, 0.0))


def wave(actor: Actor) -> None:
    side = actor.some_side()
    _go(actor, _HELLO, side, haste=1.1)
    actor.wait(-0.25)
    half = actor.person.offset(side, actor.between(0.08, 0.3), actor.between(-0.08, 0.0), 0.0)
    actor.swing({side: [half]}, actor.between(1.3, 2.8), actor.between(1.0, 2.5))
    actor.wait(-0.2)


def stretch(actor: Actor) -> None:
    for box in (_ALOFT, _SHELF, _ASIDE, _CROWN):
        if actor.chance(0.45):
            _go(actor, box, *SIDES, haste=0.8)
            actor.wait(actor.between(0.0, 1.5))


def raise_arm(actor: Actor) -> None:
    """Up, overhead or only from the elbow, a wait, and down again."""
    side = actor.some_side()
    if actor.chance(0.5):
        way = direction(OUTWARD[side] * actor.between(0, 60), actor.rng.triangular(52, 57, 88))
        place = actor.person.shoulder(side) + way * actor.person.arm_m * actor.between(0.88, 1.06)
        actor.move({side: place}, haste=actor.between(0.9, 1.7))
    else:
        boxes = (_HELLO, _MOUTH, _BOARD, _ASIDE)
        _go(actor, boxes[actor.rng.integers(len(boxes))], side, haste=1.15)
    actor.wait(actor.between(0.3, 2.0))
    actor.rest(haste=actor.between(1.0, 1.9))


def throw(actor: Actor) -> None:
    """Draw a hand back and send it forward, as for a throw or a punch."""
    side = actor.some_side()
    _go(actor, ((0.0, 0.4), (-0.3, 0.5), (-0.2, 0.25)), side, haste=1.2)
    _go(actor, ((-0.3, 0.1), (-0.3, 0.2), (0.8, 1.0)), side, haste=2.0)
    actor.wait(-0.1)
    actor.rest(haste=1.5)


def open_and_close(actor: Actor) -> None:
    """Both arms sweep apart or together, level or aslant, and do not stay."""
    up, slant = actor.between(-0.5, 0.15), actor.rng.normal(0.0, 0.4)
    out, ahead = actor.between(0.5, 1.0), actor.between(0.05, 0.35)
    wide = {side: actor.person.spot(side, out, up + slant * OUTWARD[side], ahead) for side in SIDES}
    close = {side: actor.person.spot(side, -0.24, up, actor.between(0.42, 0.58)) for side in SIDES}
    for places in (close, wide) if actor.chance(0.4) else (wide, close):
        actor.move(places, haste=actor.between(1.1, 1.8))
        actor.wait(actor.between(-0.15, 0.0))
    actor.rest(haste=1.4)


def toss(actor: Actor) -> None:
    """Throw both arms up and let them fall."""
    _go(actor, ((-0.1, 0.35), (0.1, 0.7), (0.35, 0.75)), *SIDES, haste=actor.between(1.2, 2.0))
    actor.wait(actor.between(-0.1, 0.15))
    actor.rest(haste=actor.between(1.0, 1.9))


def circle(actor: Actor) -> None:
    """One or two turns of a hand in front of the body, either way round."""
    side, person = actor.some_side(), actor.person
    tall = actor.rng.triangular(0.3, 0.62, 0.72)
    width = tall * actor.between(0.65, 1.1)
    centre = person.spot(side, actor.between(-0.05, 0.3), actor.between(-0.35, 0.0), actor.between(0.3, 0.55))
    turns = actor.rng.normal(1.0, 0.1) if actor.chance(0.7) else actor.between(1.0, 2.2)
    sweep = np.linspace(0.0, 1.0, 96)[:, None]
    sweep = (sweep + minimum_jerk(sweep)) / 2
    # Half begin and end at the bottom, where the hand comes from.
    first = actor.rng.normal(-np.pi / 2, 0.6) if actor.chance(0.5) else actor.between(0, 2 * np.pi)
    angle = first + actor.rng.choice((-2, 2)) * np.pi * turns * sweep
    path = np.cos(angle) * person.offset(side, width, 0, actor.between(-0.2, 0.05))
    path += np.sin(angle) * person.offset(side, 0, tall, actor.between(0.0, 0.25))
    path += centre - person.shoulder(side)
    path = person.shoulder(side) + path / np.maximum(length(path) / person.arm_m, 1.0)
    actor.move({side: path[0]}, haste=actor.between(1.1, 1.7))
    actor.wait(-0.15)
    duration_s = turns * actor.seconds(0.9, 1.7)
    actor.trace(side, path - path[0], duration_s)
    actor.wait(duration_s - actor.between(0.0, 0.25))
    actor.rest(haste=actor.between(1.1, 1.9))


def roll_hands(actor: Actor) -> None:
    """Clap, rub the hands, or roll them round each other."""
    _go(actor, ((-0.28, -0.12), (-0.55, -0.15), (0.3, 0.48)), *SIDES, haste=1.2)
    actor.wait(-0.2)
    size = actor.between(0.04, 0.25)
    if actor.chance(0.5):
        axes = {side: [actor.person.offset(side, size / 2, 0, 0)] for side in SIDES}
    else:
        up, ahead = actor.person.offset("right", 0, size, 0), actor.person.offset("right", 0, 0, size / 2)
        axes = {"left": [up, ahead], "right": [-up, -ahead]}
    actor.swing({**axes}, actor.between(1.3, 3.0), actor.between(1.0, 2.5))
    actor.wait(-0.2)


def fetch(actor: Actor) -> None:
    """Take something from a table, perhaps bowing over it, and put it somewhere else."""
    sides = _one_or_both(actor, 0.2)
    upright = actor.trunk.goal
    actor.carry(upright + np.array([0, 0, 0, actor.between(-0.4, 0.4), actor.between(0.0, 0.5)]), 0.9)
    _go(actor, _TABLE, *sides)
    actor.wait(actor.between(0.1, 0.8))
    actor.carry(upright, 0.9)
    _go(actor, _CHEST if actor.chance(0.5) else _TABLE, *sides, haste=0.85)
    actor.wait(actor.between(0.3, 1.5))


def walk(actor: Actor) -> None:
    """Turn, walk a few steps with swinging arms, and face the screen again. Someone seated only swivels."""
    home = np.array([0.0, 0.0, 0.0, math.radians(actor.person.turn_deg), 0.0])
    turned = actor.trunk.goal + np.array([0, 0, 0, actor.between(-2.0, 2.0), 0])
    actor.carry(turned, 1.1)
    actor.wait(1.1 if actor.person.seated else 0.6)
    if not actor.person.seated:
        duration_s = actor.between(1.5, 3.0)
        home[[0, 2]] = actor.rng.uniform(-0.6, 0.6, 2)
        actor.carry(np.array([*home[:3], *turned[3:]]), duration_s)
        half = actor.person.offset("right", 0.0, 0.03, actor.between(0.1, 0.55))
        actor.swing({"left": [half], "right": [-half]}, actor.between(0.8, 1.1), duration_s)
    actor.carry(home, 1.1)
    actor.wait(1.1)


def swing_arms(actor: Actor) -> None:
    """Loose arms swing low, together or in turn, while the trunk twists or faces elsewhere."""
    before, duration_s = actor.trunk.goal, actor.between(1.5, 3.5)
    actor.carry(before + np.array([0, 0, 0, actor.between(-1.6, 1.6), 0]), actor.between(0.5, 1.0))
    _go(actor, ((0.0, 0.2), (-0.88, -0.68), (0.0, 0.3)), *SIDES)
    half = direction(actor.between(-90, 90), 0.0) * actor.person.arm_m * actor.between(0.2, 0.5)
    other = half * actor.rng.choice((-1, 1)) * actor.between(0.4, 1.0)
    side = actor.some_side()
    actor.swing({side: [half], OTHER[side]: [other]}, actor.between(0.6, 1.2), duration_s)
    actor.carry(before, 0.8)
    actor.wait(0.6)


def wander(actor: Actor) -> None:
    """Smooth, aimless movement of one arm or both."""
    start = end = actor.now
    for side in _one_or_both(actor, 0.5):
        actor.now = start
        for _ in range(actor.rng.integers(2, 6)):
            _go(actor, _ANYWHERE, side, haste=0.9)
            actor.wait(actor.between(-0.35, -0.1))
        end = max(end, actor.now)
    actor.now = end


#: Those that are most like a gesture come up most often.
ACTIVITIES: tuple[Callable[[Actor], None], ...] = (
    *(idle, phone, drink, work_at_table, write_on_board, talk, wave, stretch, toss, throw, roll_hands, fetch),
    *(walk, wander, change_posture),
    *(groom, open_and_close, swing_arms) * 2,
    *(raise_arm,) * 4,
    *(circle,) * 6,
)


def do_something(actor: Actor) -> None:
    """One activity chosen at random, sometimes with the screen off to one side, and the return to rest."""
    turn = np.array([0, 0, 0, actor.rng.choice((-1, 1)) * actor.between(0.8, 2.2), 0])
    away = not actor.person.seated and actor.chance(0.15)
    if away:
        actor.carry(actor.trunk.goal + turn, actor.between(0.6, 1.4))
    actor.sway(None)
    ACTIVITIES[actor.rng.integers(len(ACTIVITIES))](actor)
    actor.rest(haste=actor.between(0.8, 1.3))
    if away:
        actor.carry(np.array([*actor.trunk.goal[:3], math.radians(actor.person.turn_deg), 0.0]), 0.9)
        actor.wait(0.9)
