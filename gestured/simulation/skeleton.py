"""From an actor's plan to the true places of the body's points."""

import numpy as np

from gestured.motion.body import BODY_POINTS, ROW, SIDES, Side
from gestured.simulation.actor import Actor
from gestured.simulation.drift import Drift
from gestured.simulation.geometry import OTHER, OUTWARD, UP, dot, length, rotation, unit
from gestured.simulation.hand import VARIETY, hand_points
from gestured.simulation.person import Person
from gestured.support.arrays import Floats

_HEAD_FORWARD_M = 0.03
_UPPER_ARM = 0.53
#: Standard deviations of the trunk's channels while a person stands still.
_SWAY = np.array([0.008, 0.002, 0.008, 0.012, 0.008])
_TREMOR_M = 0.0015


def head_centre(person: Person) -> Floats:
    """In the torso's frame, when looking ahead."""
    return np.array([0.0, person.neck_m, -_HEAD_FORWARD_M])


class Skeleton:
    def __init__(self, actor: Actor, rng: np.random.Generator) -> None:
        self._actor = actor
        self._sway = Drift(rng, len(_SWAY), period_s=1.7)
        self._swivel = {side: Drift(rng, 1, period_s=1.3) for side in SIDES}
        self._tremor = {side: Drift(rng, 3, period_s=0.37) for side in SIDES}
        self._stirring = {side: Drift(rng, len(VARIETY), period_s=0.8) for side in SIDES}

    def points(self, t: Floats) -> Floats:
        """In the room, whose origin is on the floor; shape (len(t), len(BODY_POINTS), 3)."""
        person = self._actor.person
        points = self._in_torso(t)
        trunk = self._trunk(t)
        # The trunk bows about the hips, which are about an arm's length below the shoulders.
        points[:, :, 1] += person.arm_m
        trunk[:, 1] += person.shoulder_height_m - person.arm_m
        placed: Floats = points @ rotation(trunk[:, 3], trunk[:, 4]) + trunk[:, None, :3]
        return placed

    def hand(self, side: Side, t: Floats, points: Floats) -> Floats:
        """A hand's 21 points from its wrist, in the room's axes, given the body's `points` at these times."""
        person, trunk = self._actor.person, self._trunk(t)
        turned = rotation(trunk[:, 3], trunk[:, 4])
        aim = unit(points[:, ROW[f"{side}_index"]] - points[:, ROW[f"{side}_wrist"]])
        values = self._actor.hands[side].at(t) + 0.1 * person.unsteadiness * VARIETY * self._stirring[
            side
        ].at(t)
        hand: Floats = hand_points(values, person, side, np.einsum("tij,tj->ti", turned, aim)) @ turned
        return hand

    def _trunk(self, t: Floats) -> Floats:
        sway: Floats = self._sway.at(t) * (_SWAY * self._actor.person.unsteadiness)
        return self._actor.trunk.at(t) + sway

    def _in_torso(self, t: Floats) -> Floats:
        person = self._actor.person
        points = np.empty((len(t), len(BODY_POINTS), 3))
        points[:, ROW["head"]] = head_centre(person) + self._actor.head.at(t)
        arms = {side: self._actor.arms[side].at(t) for side in SIDES}
        shrugs = {side: _shrug(person, side, arms[side][:, :3]) for side in SIDES}
        for side in SIDES:
            # One shoulder going forward twists the chest, which takes the other back.
            shoulder = person.shoulder(side) + shrugs[side] - shrugs[OTHER[side]] * (0.0, 0.2, 0.6)
            wrist = arms[side][:, :3] + self._tremor[side].at(t) * (_TREMOR_M * person.unsteadiness)
            first = ROW[f"{side}_shoulder"]
            flare = np.abs(person.flare + 0.25 * person.unsteadiness * self._swivel[side].at(t))
            # The elbow hangs to the lower, rear and outer side of the line from shoulder to wrist.
            hang = flare * (OUTWARD[side], 0.0, 0.0) + (0.0, -0.85, 0.55)
            points[:, first : first + 5] = _arm(person, side, shoulder, wrist, arms[side][:, 3:], hang)
        return points


def _shrug(person: Person, side: Side, wrist: Floats) -> Floats:
    """How a shoulder follows its wrist: up and inward under a raised arm, forward behind a reach."""
    x, y, z = (wrist - person.shoulder(side)).T
    lift, ahead = np.maximum(y + 0.5 * person.arm_m, 0.0), np.maximum(-z / person.arm_m - 0.3, 0.0)
    across = x * ahead
    forward = 0.04 * person.arm_m * ahead - 0.15 * OUTWARD[side] * across
    return np.stack([0.08 * across - 0.085 * OUTWARD[side] * lift, 0.06 * lift, -forward], axis=-1)


def _arm(person: Person, side: Side, shoulder: Floats, wrist: Floats, aim: Floats, hang: Floats) -> Floats:
    """Shoulder, elbow, wrist, index and thumb; shape (frames, 5, 3)."""
    upper_m, fore_m = _UPPER_ARM * person.arm_m, (1 - _UPPER_ARM) * person.arm_m
    reach_m, along = np.maximum(length(wrist - shoulder), 0.1), unit(wrist - shoulder)
    centre_m = np.minimum((reach_m**2 + upper_m**2 - fore_m**2) / (2 * reach_m), reach_m)
    radius_m = np.sqrt(np.maximum(upper_m**2 - centre_m**2, 0.0))
    elbow = shoulder + centre_m * along + radius_m * unit(hang - dot(along, hang) * along)
    hand = person.hand_m * unit(aim + (1 - length(aim)) * unit(wrist - elbow))
    thumb = wrist + 0.6 * hand + 0.15 * person.hand_m * (UP - (OUTWARD[side], 0.0, 0.0))
    return np.stack([shoulder, elbow, wrist, wrist + hand, thumb], axis=1)
