"""Finding the unit, up and forward of a calibration from a person who stands facing the screen."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gestured.capture.camera.geometry.rig import Rig
from gestured.capture.camera.geometry.space import Sighting
from gestured.capture.camera.people.pose import ANKLES, HEAD, HIPS, SHOULDERS
from gestured.errors import InputError
from gestured.support.arrays import Floats

_SHOULDER_WIDTH_M = 0.34
_UNITS_M = np.array([1, 0.0254, 0.01, 0.001])
_BODY_SIZE_SPREAD = 1.45
# People stand a little crooked. A world that is this close to what they show was likely meant to be exact.
_SAME_DIRECTION = np.cos(np.radians(12))
_EVIDENCE_S = 3.0
_EASING_S = 0.4

#: Takes the rotation, origin and scale for `Rig.reframed`.
OnSettled = Callable[[Floats, Floats, float], None]


def orient(rig: Rig, bodies: Floats) -> Rig:
    """The rig in metres and the kiosk's axes, with its origin between the cameras.

    `bodies` has shape (frames, len(LANDMARKS), 3): `Sighting.body` of somebody who faces the screen.
    """
    stances = [stance for stance in map(_stance, bodies) if stance is not None]
    if not stances:
        raise InputError(
            "nobody's head and shoulders were seen by both cameras; stand where both can see you"
        )
    across, up = np.median(stances, axis=0)
    scale = 1.0 if rig.metric else metres_per_unit(float(np.linalg.norm(across)))
    return replace(rig.reframed(_axes(across, up), rig.middle, scale), metric=True, oriented=True)


def metres_per_unit(shoulder_width: float) -> float:
    """The common unit in which these are human shoulders, or else the one that makes them average."""
    guess = _SHOULDER_WIDTH_M / shoulder_width
    misfits = np.abs(np.log(_UNITS_M / guess))
    return float(_UNITS_M[misfits.argmin()]) if misfits.min() < np.log(_BODY_SIZE_SPREAD) else guess


class KioskAxes:
    """From a rig's world to the kiosk's. What the calibration leaves open is learnt from visitors."""

    def __init__(self, rig: Rig, on_settled: OnSettled | None = None) -> None:
        self._rig, self._on_settled = rig, on_settled
        self._rotation, self._offset = np.eye(3), np.zeros(3)
        #: Metres to the rig's unit. Until somebody is seen, a guess from the cameras' spacing.
        self.scale = 1.0 if rig.metric or rig.baseline < 20 else 0.001
        self.is_known = rig.metric and rig.oriented
        self._evidence_s = _EVIDENCE_S if self.is_known else 0.0
        self._stance_sum = np.zeros((2, 3))
        self._width_sum = 0.0

    def __call__(self, points: Floats) -> Floats:
        return self.scale * points @ self._rotation.T + self._offset

    def learn(self, sighting: Sighting, elapsed_s: float) -> None:
        if self._evidence_s >= _EVIDENCE_S or (stance := _stance(sighting.body)) is None:
            return
        # Somebody who walks past side-on says little about where the screen is.
        facing = -_axes(*stance)[2] @ (self._rig.middle - sighting.neck) / sighting.distance
        weight_s = elapsed_s * max(max(facing, 0) ** 4, 0.01)
        self._evidence_s += weight_s
        self._stance_sum += weight_s * stance
        self._width_sum += weight_s * float(np.linalg.norm(stance[0]))

        neck = self(sighting.neck)
        if not self._rig.metric:
            self.scale = metres_per_unit(self._width_sum / self._evidence_s)
        if not self._rig.oriented:
            share = min(elapsed_s / _EASING_S, 1) if self.is_known else 1
            eased = self._rotation + share * (self._snapped(*self._stance_sum) - self._rotation)
            self._rotation = _axes(eased[0], eased[1])
        # Later corrections turn about the person, so that they do not look like a step.
        self._offset -= self(sighting.neck) - neck if self.is_known else self(self._rig.middle)
        self.is_known = True
        if self._on_settled and self._evidence_s >= _EVIDENCE_S:
            self._on_settled(self._rotation, -self._offset @ self._rotation / self.scale, self.scale)

    def _snapped(self, across: Floats, up: Floats) -> Floats:
        rotation = _axes(across, up)
        if np.allclose(self._rig.left.rotation, np.eye(3), atol=1e-3):
            return rotation  # the world is the first camera's, however that is tilted
        if rotation.diagonal().min() > _SAME_DIRECTION:
            return np.eye(3)
        level = np.sign(rotation[1]) * (np.abs(rotation[1]) > _SAME_DIRECTION)
        return _axes(across, level) if level.any() else rotation


def _stance(body: Floats) -> Floats | None:
    """(2, 3): from the left shoulder to the right, and a unit vector up as much of the body as is seen."""
    left, right = body[SHOULDERS]
    neck = (left + right) / 2
    for up in (neck - body[ANKLES].mean(axis=0), neck - body[HIPS].mean(axis=0), body[HEAD] - neck):
        if np.isfinite(up).all():
            return np.array([right - left, up / np.linalg.norm(up)])
    return None


def _axes(across: Floats, up: Floats) -> Floats:
    """The rotation whose rows are the person's right, up and back."""
    back = np.cross(across, up)
    rows: Floats = np.array([np.cross(up, back), up, back])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return rows
