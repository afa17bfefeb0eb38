"""What people do in front of a screen when they are not gesturing.

Places are in arm lengths from the shoulder: outward, up, forward.
"""

import math
from collections.abc import Callable

import numpy as np

from gestured.motion.body import SIDES, Side
from gestured.simulation import swipes
from gestured.simulation.actor import Actor
from gestured.simulation.geometry import OTHER, OUTWARD, direction, length, minimum_jerk, unit
from gestured.simulation.grips import EVERYDAY
from gestured.simulation.person import RESTING
from gestured.support.arrays import Floats

Box = tuple[tuple[float, float], tuple[float, float], tuple[float, float]]

_EAR: Box = ((-0.2, 0.05), (0.0, 0.3), (0.08, 0.3))
_MOUTH: Box = ((-0.3, 0.1), (-0.1, 0.5), (0.22, 0.48))
_CROWN: Box = ((-0.25, 0.1), (0.3, 0.6), (-0.15, 0.25))
_CHEST: Box = ((-0.35, 0.0), (-0.5, -0.15), (0.25, 0.48))
_FAR_SHOULDER: Box = ((-0.65, -0.4), (-0.45, 0.05), (0.12, 0.3))
_POCKET: Box = ((0.0, 0.2), (-0.85, -0.6), (-0.2, 0.2))
_TABLE: Box = ((-0.35, 0.5), (-0.88, -0.55), (0.3, 0.68))
_SHELF: Box = ((-0.1, 0.4), (0.88, 1.0), (0.0, 0.3))
_BOARD: Box = ((-0.25, 0.3), (-0.15, 0.42), (0.35, 0.56))
_TALK: Box = ((-0.3, 0.45), (-0.75, -0.4), (0.22, 0.65))
_EMPHASIS: Box = ((-0.3, 0.65), (-0.6, 0.15), (0.25, 0.8))
_SIGN: Box = ((-0.4, 0.15), (-0.45, 0.25), (0.2, 0.55))
_HELLO: Box = ((0.1, 0.5), (0.0, 0.55), (0.1, 0.38))
_ASIDE: Box = ((0.75, 1.0), (-0.5, 0.4), (-0.15, 0.15))
_ALOFT: Box = ((0.4, 0.9), (0.22, 0.7), (0.1, 0.7))
_BEFORE_THE_BODY: Box = ((-0.45, 0.8), (-0.85, 0.35), (0.15, 0.8))
_ANYWHERE: Box = ((-0.5, 0.9), (-1.0, 0.7), (-0.1, 0.6))


def _within(actor: Actor, side: Side, box: Box) -> Floats:
    return actor.person.spot(side, *(actor.between(*extent) for extent in box))


def _go(actor: Actor, box: Box, *sides: Side, haste: float = 1.0) -> None:
    """Two hands go to nearly mirrored places."""
    place = _within(actor, sides[0], box)
    places = {sides[0]: place}
    for side in sides[1:]:
        places[side] = place * (-1, 1, 1) + actor.rng.normal(0.0, 0.025, 3)
    # A single arm often swings out to the side on its way up.
    rise = max(place[1] - actor.wrist(sides[0])[1], 0.0) * (len(sides) == 1)
    bow = np.array([OUTWARD[sides[0]] * rise * actor.rng.triangular(-0.1, 0.0, 0.4), 0.0, 0.0])
    actor.move(places, haste * actor.between(0.8, 1.25), bow)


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
    actor.rest(haste=actor.between(1.0, 2.0))


def groom(actor: Actor) -> None:
    """Scratch, rub, brush teeth or tidy hair."""
    sides = _one_or_both(actor, 0.2)
    for _ in range(actor.rng.integers(1, 3)):
        boxes = (_EAR, _MOUTH, _CROWN, _CHEST, _FAR_SHOULDER, _POCKET)
        _go(actor, boxes[actor.rng.integers(len(boxes))], *sides, haste=1.15)
        _fiddle(actor, sides, actor.between(0.003, 0.035), actor.between(1.5, 4.0), actor.between(0.2, 2.0))
    actor.rest(haste=actor.between(1.0, 2.0))


def rub_face(actor: Actor) -> None:
    """Wipe the mouth or brow, or brush the teeth: from side to side, but in front of the face."""
    side = actor.some_side()
    _go(actor, ((-0.4, -0.1), (0.0, 0.45), (0.25, 0.45)), side)
    actor.wait(actor.between(-0.1, 0.8))
    half = actor.person.offset(side, actor.between(0.03, 0.14), *actor.rng.normal(0.0, (0.06, 0.02)))
    actor.swing({side: [half]}, actor.between(1.5, 4.0), actor.between(0.6, 2.5))
    actor.wait(actor.between(0.0, 0.8))


def touch_head(actor: Actor) -> None:
    """Take off a cap or push back the hair, and let the arm drop."""
    side = actor.some_side()
    _go(actor, ((-0.3, 0.3), (0.55, 0.95), (-0.1, 0.4)), side, haste=actor.between(1.0, 1.5))
    actor.wait(actor.between(-0.1, 0.4))
    actor.rest(haste=actor.between(1.3, 2.3))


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
    """Beats of one hand or both. They settle at the waist or, once under way, both stop in mid-air."""
    sides = _one_or_both(actor, 0.65)
    for beat in range(actor.rng.integers(4, 11)):
        emphatic = actor.chance(0.45)
        moving = sides if actor.chance(0.7) else (actor.some_side(),)
        _go(actor, _EMPHASIS if emphatic else _TALK, *moving, haste=actor.between(1.1, 1.9))
        actor.wait(actor.between(-0.25, 0.1))
        if emphatic and beat > 1 and len(moving) == 2 and actor.chance(0.6):
            _fiddle(
                actor, moving, actor.between(0.003, 0.02), actor.between(0.5, 1.5), actor.between(0.5, 1.0)
            )
        elif emphatic and actor.chance(0.3):
            _fiddle(
                actor, moving, actor.between(0.025, 0.06), actor.between(1.0, 2.5), actor.between(0.6, 1.5)
            )
        elif not emphatic and actor.chance(0.3):
            _go(actor, ((-0.3, 0.45), (-0.8, -0.52), (0.22, 0.65)), *sides)
            actor.wait(actor.between(0.2, 1.2))


def sign(actor: Actor) -> None:
    """Small, quick movements before the chest and face, as in sign language."""
    side = actor.some_side()
    for _ in range(actor.rng.integers(1, 4)):
        places = {side: _within(actor, side, _SIGN)}
        if actor.chance(0.55):  # The other hand is a base under it, or mirrors it.
            places[OTHER[side]] = places[side] * (actor.between(-0.2, 0.6), 1, 1) + actor.rng.normal(
                (0, -0.07, 0), 0.04
            )
        actor.move(places, haste=actor.between(1.0, 2.0))
        axes = {each: [actor.rng.normal(0.0, (0.008, 0.025, 0.025))] for each in places if actor.chance(0.7)}
        actor.swing({**axes}, actor.between(1.5, 3.5), actor.between(0.4, 1.5))


def clap(actor: Actor) -> None:
    """The hands meet a few times, and may stay together. Quick claps hardly move the wrists."""
    person, up, ahead = actor.person, actor.between(-0.5, 0.15), actor.between(0.35, 0.7)
    half_m, closed_m = actor.rng.triangular(0.0, 0.02, 0.11), actor.between(0.02, 0.07)

    def apart(each_m: float) -> dict[Side, Floats]:
        return {
            s: person.offset(s, each_m / person.arm_m, up, ahead) + actor.rng.normal(0, 0.01, 3)
            for s in SIDES
        }

    if actor.chance(0.5):
        actor.move(apart(actor.between(0.12, 0.4)), haste=actor.between(1.2, 1.9))
        actor.wait(actor.between(-0.2, 0.1))
    actor.move(apart(closed_m + half_m), haste=actor.between(1.2, 2.0))
    actor.wait(-0.15)
    axes = {side: [person.offset(side, half_m / person.arm_m, 0, 0)] for side in SIDES}
    actor.swing({**axes}, actor.between(1.5, 4.5), actor.between(0.7, 2.5))
    if actor.chance(0.4):
        actor.move(apart(closed_m), haste=2.0)
        actor.wait(actor.between(0.2, 1.0))


def stretch(actor: Actor) -> None:
    for box in (_ALOFT, _SHELF, _ASIDE, _CROWN):
        if actor.chance(0.45):
            _go(actor, box, *SIDES, haste=0.8)
            actor.wait(actor.between(0.0, 1.5))


def raise_arm(actor: Actor) -> None:
    """Up, overhead or only from the elbow, a wait, and down again."""
    side = actor.some_side()
    if actor.chance(0.5):
        way = direction(OUTWARD[side] * actor.between(0, 60), actor.rng.triangular(58, 62, 88))
        place = actor.person.shoulder(side) + way * actor.person.arm_m * actor.between(0.88, 1.06)
        actor.move({side: place}, haste=actor.between(0.9, 1.7))
    else:
        boxes = (_HELLO, _MOUTH, _BOARD, _ASIDE)
        _go(actor, boxes[actor.rng.integers(len(boxes))], side, haste=1.15)
    actor.wait(actor.between(0.3, 2.0))
    actor.rest(haste=actor.between(1.0, 2.1))


def throw(actor: Actor) -> None:
    """Draw a hand back and send it forward, as for a throw or a punch. The arm follows through and sinks."""
    side = actor.some_side()
    _go(actor, ((0.0, 0.45), (-0.3, 0.65), (-0.2, 0.35)), side, haste=actor.between(1.0, 1.6))
    actor.wait(actor.between(-0.1, 0.5))
    place = _within(actor, side, ((-0.3, 0.2), (-0.3, 0.35), (0.8, 1.0)))
    over = actor.person.offset(side, 0.0, actor.between(0.0, 0.5), 0.0)
    actor.move({side: place}, haste=actor.between(1.3, 2.4), bow=over)
    actor.wait(actor.between(-0.15, 0.15))
    actor.rest(haste=actor.between(0.7, 2.2))


def reach_out(actor: Actor) -> None:
    """Put out an arm or both, as if to point or to show a size, but go straight on to something else."""
    sides = _one_or_both(actor, 0.45)
    _go(actor, ((-0.4, 0.8), (-0.45, 0.6), (0.5, 1.0)), *sides, haste=actor.between(0.9, 1.5))
    actor.wait(actor.between(-0.1, 0.12))
    if actor.chance(0.4):
        _go(actor, _CHEST if actor.chance(0.5) else _TALK, *sides, haste=1.2)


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
    """Rub the hands, or roll them round each other."""
    _go(actor, ((-0.28, -0.12), (-0.55, -0.15), (0.3, 0.48)), *SIDES, haste=1.2)
    actor.wait(-0.2)
    size = actor.between(0.04, 0.25)
    up, ahead = actor.person.offset("right", 0, size, 0), actor.person.offset("right", 0, 0, size / 2)
    axes: dict[Side, list[Floats]] = {"left": [up, ahead], "right": [-up, -ahead]}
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
    """Loose arms swing low, together, in turn or one alone, while the trunk twists or faces elsewhere."""
    before, duration_s = actor.trunk.goal, actor.between(1.5, 3.5)
    actor.carry(before + np.array([0, 0, 0, actor.between(-1.6, 1.6), 0]), actor.between(0.5, 1.0))
    _go(actor, ((-0.1, 0.2), (-0.88, -0.45), (0.0, 0.5)), *SIDES)
    half = direction(actor.between(-90, 90), 0.0) * actor.person.arm_m * actor.between(0.2, 0.6)
    other = half * actor.rng.choice((-1, 0, 1)) * actor.between(0.4, 1.0)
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


def gesticulate(actor: Actor) -> None:
    """Both arms go anywhere at any speed: mirrored, side by side, or each its own way."""
    manner, haste = actor.rng.integers(3), actor.between(1.0, 2.4)
    for _ in range(actor.rng.integers(3, 9)):
        side = actor.some_side()
        place = _within(actor, side, _BEFORE_THE_BODY)
        moved = place - actor.wrist(side)
        beside = (
            actor.wrist(OTHER[side]) + moved * actor.between(0.5, 1.0) - actor.person.shoulder(OTHER[side])
        )
        beside = actor.person.spot(OTHER[side], *(beside / actor.person.arm_m * (-OUTWARD[side], 1, -1)))
        other = (place * (-1, 1, 1), beside, _within(actor, OTHER[side], _BEFORE_THE_BODY))[manner]
        actor.move(
            {side: place, OTHER[side]: other + actor.rng.normal(0.0, 0.05, 3)},
            haste * actor.between(0.8, 1.2),
        )
        actor.wait(actor.between(-0.2, 0.05))


def fidget(actor: Actor) -> None:
    """One raised hand makes short, quick moves and pauses, too short for swipes and too near for a point."""
    side = actor.some_side()
    _go(actor, _SIGN if actor.chance(0.5) else _TALK, side, haste=actor.between(1.0, 1.8))
    for _ in range(actor.rng.integers(2, 7)):
        offset = (actor.wrist(side) - actor.person.shoulder(side)) / actor.person.arm_m
        step = unit(actor.rng.normal(0.0, (1.0, 0.8, 0.4))) * actor.between(0.1, 0.52)
        out, up, ahead = np.clip(offset * (OUTWARD[side], 1, -1) + step, (-0.5, -0.75, 0.2), (0.5, 0.3, 0.55))
        actor.move({side: actor.person.spot(side, out, up, ahead)}, haste=actor.between(1.0, 2.5))
        actor.wait(actor.between(-0.05, 0.6))


def sweep(actor: Actor) -> None:
    """An arm moves just as for a swipe, but the other swings about too, or the body is turned away."""
    side, upright = actor.some_side(), actor.trunk.goal
    turned = not actor.person.seated and actor.chance(0.45)
    if turned:
        actor.carry(
            upright + np.array([0, 0, 0, actor.rng.choice((-1, 1)) * actor.between(0.9, 3.1), 0]), 0.8
        )
        actor.wait(actor.between(0.0, 0.8))
    start = actor.now
    if actor.chance(0.7):
        swipes.sideways(actor, side, SIDES[actor.rng.integers(2)])
    else:
        swipes.vertical(actor, side, upward=actor.chance(0.5))
    end, actor.now = actor.now, start
    while not turned and actor.now < end:
        _go(actor, _BEFORE_THE_BODY, OTHER[side], haste=actor.between(1.2, 2.2))
        actor.wait(-0.1)
    actor.now = max(actor.now, end)
    actor.rest()
    actor.carry(upright, 0.8)
    actor.wait(0.6 * turned)


def twirl(actor: Actor) -> None:
    """The body swings round and back with the arms out, which carries them sideways through the room."""
    upright = actor.trunk.goal
    _go(actor, _BEFORE_THE_BODY, *_one_or_both(actor, 0.6))
    for _ in range(actor.rng.integers(2, 5)):
        duration_s = actor.between(0.5, 1.2)
        turn = actor.between(-1.0, 1.0) * (1.0 if actor.person.seated else 3.0)
        actor.carry(upright + np.array([0, 0, 0, turn, 0]), duration_s)
        actor.wait(duration_s)
    actor.carry(upright, 0.8)


#: Those that are most like a gesture come up most often.
ACTIVITIES: tuple[Callable[[Actor], None], ...] = (
    *(idle, phone, drink, drink, work_at_table, write_on_board, stretch, toss, roll_hands, fetch),
    *(walk, wander, change_posture),
    *(twirl, rub_face, touch_head, open_and_close, throw, reach_out) * 2,
    *(groom, swing_arms, clap, talk, sign, gesticulate, fidget, sweep) * 3,
    *(raise_arm, circle) * 4,
)
#: The shapes that go with an activity, where they are not `EVERYDAY`.
_SHAPES: dict[Callable[[Actor], None], tuple[str, ...]] = {
    phone: ("cup", "cup", "none"),
    drink: ("cup",),
    fetch: ("cup", "claw", "none"),
    write_on_board: ("tight_pinch",),
    clap: ("flat", "limp"),
    throw: ("fist", "claw", "cup", "limp"),
    sign: (*EVERYDAY, "victory", "three", "ok", "shaka", "index", "fist"),
}


def do_something(actor: Actor) -> None:
    """One activity chosen at random, sometimes with the screen off to one side, and the return to rest."""
    turn = np.array([0, 0, 0, actor.rng.choice((-1, 1)) * actor.between(0.8, 2.2), 0])
    away = not actor.person.seated and actor.chance(0.15)
    if away:
        actor.carry(actor.trunk.goal + turn, actor.between(0.6, 1.4))
    actor.sway(None)
    activity = ACTIVITIES[actor.rng.integers(len(ACTIVITIES))]
    actor.busy_with = _SHAPES.get(activity, EVERYDAY)
    activity(actor)
    actor.busy_with = ()
    actor.rest(haste=actor.between(0.8, 1.3))
    if away:
        actor.carry(np.array([*actor.trunk.goal[:3], math.radians(actor.person.turn_deg), 0.0]), 0.9)
        actor.wait(0.9)
