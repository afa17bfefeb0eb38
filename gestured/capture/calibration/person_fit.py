"""A rig from views of a person: the two rays to each joint must meet, and bones must keep their lengths."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from gestured.capture.calibration import unknowns
from gestured.capture.calibration.adjustment import adjust
from gestured.capture.calibration.coverage import covered
from gestured.capture.calibration.measurements import Measurements
from gestured.capture.calibration.result import Calibration, PoorCalibration, length_uncertainty
from gestured.capture.camera.geometry.matching import match
from gestured.capture.camera.geometry.rig import Rig
from gestured.capture.camera.geometry.single_space import SingleSpace
from gestured.capture.camera.people.pose import ELBOWS, HEAD, HIPS, NOSE, SHOULDERS, VISIBLE, WRISTS, Pose
from gestured.capture.camera.pictures.picture import Size
from gestured.support.arrays import Bools, Floats

FEWEST_VIEWS = 15
_JOINTS = [HEAD, NOSE, *SHOULDERS, *ELBOWS, *WRISTS, *HIPS]
# The two ends of each kind of bone, and its length in a usual adult as the pose network marks it.
_BONES = (
    (SHOULDERS, ELBOWS, 0.28),
    (ELBOWS, WRISTS, 0.255),
    (SHOULDERS[:1], SHOULDERS[1:], 0.35),
    ([HEAD], [NOSE], 0.065),
    (SHOULDERS, HIPS, 0.5),
)
_INNER = [_JOINTS.index(row) for rows, _, _ in _BONES for row in rows]
_OUTER = [_JOINTS.index(row) for _, rows, _ in _BONES for row in rows]
_KINDS = [kind for kind, bone in enumerate(_BONES) for _ in bone[0]]
_USUAL_LOG_LENGTHS = np.log([bone[2] for bone in _BONES])

# Standard deviations. The first is a share of the body's radius, which makes it about 1 cm.
# Bones are held loosely: held tightly, they favour rigs that squash the noise in depth, and depth with it.
_JOINT_SD, _BONE_SD_M = 0.012, 0.025
#: The network's own depths are rough, but two views alone hardly tell a deep scene from a flat one.
_DEPTH_SD_M = 0.18
_BUILD_SD, _STATURE_SD = 0.05, 0.05
_BASELINE_SD_M, _ARM_SD_M = 0.003, 0.01
_FOCAL_SD, _KNOWN_FOCAL_SD, _TWIN_FOCAL_SD = 0.25, 0.02, 0.08
#: A person shows nothing of a lens but its focal length. The rest is held to this share of its usual spread.
_PLAIN = 0.1
#: The network repeats its mistakes, so any number of views is worth only this many independent ones.
_INDEPENDENT_VIEWS = 20
_WORST_ERROR, _WORST_SD = 0.03, 0.08
#: In standard deviations from what was measured, or is usual. A wrong rig can still make the rays meet, but
#: only by bending the lenses or the body. On real footage, the rigs that were right stayed under 1.6.
_WORST_PRIOR_ERROR = 1.75
#: The share of the views in which the tracker must find the person with the new rig.
_LEAST_FOLLOWED = 0.7
_LEAST_SWEEP = 0.03


def fit_person(views: Sequence[Sequence[Pose]], sizes: Sequence[Size], known: Measurements) -> Calibration:
    """Each view is one person's pose in the left camera and in the right."""
    _check_movement(views)
    field_of_view_deg = known.field_of_view_deg or unknowns.USUAL_FIELD_OF_VIEW_DEG
    lens = unknowns.plain_lens(field_of_view_deg)
    rotation, translation, views, joints = _first_guess(views, sizes, field_of_view_deg)
    pixels = np.array([[pose.pixels[_JOINTS] for pose in view] for view in views])
    radii_px = np.array([[pose.region.radius_px for pose in view] for view in views])[:, :, None]
    seen = np.array([_seen(view)[_JOINTS] for view in views])
    guessed_depths_m = np.array([[pose.shape_m[_JOINTS, 2] for pose in view] for view in views])
    seen_bones = seen[:, _INNER] & seen[:, _OUTER]

    def offsets_px(shared: Floats, own: Floats) -> Floats:
        rig = unknowns.rig_of(shared, sizes)
        return np.asarray(unknowns.pixels_of(rig, own.reshape(len(own), -1, 3)) - pixels)

    def residuals(shared: Floats, own: Floats) -> Floats:
        joints, stature = own.reshape(len(own), -1, 3), math.exp(_stature(shared))
        offsets = offsets_px(shared, own) * (seen[:, None] / (_JOINT_SD * radii_px))[..., None]
        lengths_m = np.linalg.norm(joints[:, _OUTER] - joints[:, _INNER], axis=2)
        # Both are taken as shares of the body's size, or else a smaller world would always fit better.
        stretches = (lengths_m - np.exp(shared[unknowns.RIG_UNKNOWNS :][_KINDS])) * seen_bones / stature
        centres = np.array([camera.centre for camera in unknowns.rig_of(shared, sizes).cameras])
        ranges_m = np.linalg.norm(joints[:, None] - centres[:, None], axis=3) / stature
        depth_errors = _centred(ranges_m - guessed_depths_m, seen[:, None])
        parts = offsets, stretches / _BONE_SD_M, depth_errors / _DEPTH_SD_M
        return np.hstack([part.reshape(len(own), -1) for part in parts])

    repeats = max(1, len(views) / _INDEPENDENT_VIEWS)
    first = np.concatenate([unknowns.unknowns_of([lens, lens], rotation, translation), _USUAL_LOG_LENGTHS])
    adjusted = adjust(
        residuals,
        lambda shared: repeats**0.5 * _priors(shared, lens, known),
        first,
        joints.reshape(len(views), -1),
    )
    adjusted = adjusted._replace(covariance=repeats * adjusted.covariance)
    errors_px = np.where(seen[:, None], np.linalg.norm(offsets_px(*adjusted[:2]), axis=3), np.nan)
    # A robust fit can suit half of the points whatever they are, so the median would pass almost anything.
    wrist_error = np.nanpercentile((errors_px / radii_px).mean(axis=1)[:, np.isin(_JOINTS, WRISTS)], 75)
    rig = unknowns.rig_of(adjusted.shared, sizes)
    _check_fit(float(wrist_error), np.abs(_priors(adjusted.shared, lens, known)).max())
    _check_followed(rig, views)
    centre = np.median(adjusted.own.reshape(len(views), -1, 3)[seen], axis=0)
    if (length_sd := length_uncertainty(adjusted, sizes, centre)) > _WORST_SD:
        raise PoorCalibration(
            f"the views leave lengths uncertain by {length_sd:.0%}, and {_WORST_SD:.0%} is the limit. Wave "
            "wider, step forwards and sideways; or give --arm-m too; or use a board"
        )
    coverage = covered(list(np.where(seen[:, None, :, None], pixels, np.nan)), sizes)
    return Calibration(rig, "person", len(views), float(np.nanmedian(errors_px)), length_sd, coverage)


def _seen(view: Sequence[Pose]) -> Bools:
    return np.minimum(view[0].visibility, view[1].visibility) > VISIBLE


def _centred(values: Floats, seen: Bools) -> Floats:
    """Less the mean of those seen along the last axis, and 0 for the others."""
    mean = (values * seen).sum(axis=-1, keepdims=True) / seen.sum(axis=-1, keepdims=True).clip(1)
    return np.asarray((values - mean) * seen)


def _stature(shared: Floats) -> float:
    """The log of the body's size over a usual adult's."""
    return float((shared[unknowns.RIG_UNKNOWNS :] - _USUAL_LOG_LENGTHS)[:3].mean())


def _priors(shared: Floats, lens: Floats, known: Measurements) -> Floats:
    lenses, log_lengths = unknowns.lenses_in(shared) - lens, shared[unknowns.RIG_UNKNOWNS :]
    errors = [
        *(lenses[:, 1:] / (_PLAIN * unknowns.LENS_SPREAD[1:])).ravel(),
        *lenses[:, 0] / (_KNOWN_FOCAL_SD if known.field_of_view_deg else _FOCAL_SD),
        (lenses[0, 0] - lenses[1, 0]) / _TWIN_FOCAL_SD,
        *(log_lengths - _USUAL_LOG_LENGTHS - _stature(shared)) / _BUILD_SD,
    ]
    if known.arm_m:
        errors.append((np.exp(log_lengths[:2]).sum() - known.arm_m) / _ARM_SD_M)
    else:
        errors.append(_stature(shared) / _STATURE_SD)
    errors.append((unknowns.baseline_in(shared) - known.baseline_m) / _BASELINE_SD_M)
    return np.array(errors)


def _first_guess(
    views: Sequence[Sequence[Pose]], sizes: Sequence[Size], field_of_view_deg: float
) -> tuple[Rotation, Floats, list[Sequence[Pose]], Floats]:
    """Lay the bodies that each camera makes out alone on one another, undoing any swap of left and right.

    Gives the right camera's pose, the repaired views, and their (views, joints, 3) joints.
    """
    spaces = [SingleSpace(field_of_view_deg) for _ in sizes]
    for space, size in zip(spaces, sizes, strict=True):
        space.resize([size])

    def joints(side: int, poses: Sequence[Pose]) -> Floats:
        whole = (pose._replace(visibility=np.ones_like(pose.visibility)) for pose in poses)
        bodies = [sighting.body for pose in whole if (sighting := spaces[side].reconstruct([pose], None))]
        return np.nan_to_num(np.array(bodies)[:, _JOINTS] * (-1, -1, 1), nan=1)  # to OpenCV's axes

    ways = [[right for _, right in views], [right.swapped() for _, right in views]]
    lefts, rights = joints(0, [left for left, _ in views]), np.array([joints(1, way) for way in ways])
    chosen = np.zeros(len(views), int)
    for _ in range(3):
        right = rights[chosen, np.arange(len(views))].reshape(-1, 3)
        left = lefts.reshape(-1, 3)
        rotation = Rotation.align_vectors(right - right.mean(axis=0), left - left.mean(axis=0))[0]
        translation = right.mean(axis=0) - rotation.apply(left.mean(axis=0))
        moved = lefts @ rotation.as_matrix().T + translation
        chosen = np.linalg.norm(rights - moved, axis=3).sum(axis=2).argmin(axis=0)
    return rotation, translation, [(view[0], ways[chosen[i]][i]) for i, view in enumerate(views)], lefts


def _check_movement(views: Sequence[Sequence[Pose]]) -> None:
    wrists = [view[0].pixels[row] for view in views for row in WRISTS if _seen(view)[row]]
    if len(views) < FEWEST_VIEWS or len(wrists) < FEWEST_VIEWS:
        raise PoorCalibration(
            f"both cameras saw somebody's hands in {min(len(views), len(wrists))} different poses, and "
            f"{FEWEST_VIEWS} are needed. Stand alone where both see you from the waist up, and wave both arms"
        )
    if np.std(wrists, axis=0).min() < _LEAST_SWEEP * np.median([view[0].region.radius_px for view in views]):
        raise PoorCalibration("the hands stayed near one line. Wave them in wide circles, high and low")


def _check_fit(wrist_error: float, prior_error: float) -> None:
    if not wrist_error <= _WORST_ERROR:
        raise PoorCalibration(
            "the two cameras do not show the same movement. Stand there alone and wave slowly. Two videos "
            "must start at the same moment, and neither may be mirrored"
        )
    if prior_error > _WORST_PRIOR_ERROR:
        raise PoorCalibration(
            "what was measured does not agree with what the cameras see; measure it again. Anybody who is "
            "not of a usual adult's size must give --arm-m. Stand with your hips in view of both cameras. "
            "Unlike cameras, and very wide lenses, need a board"
        )


def _check_followed(rig: Rig, views: Sequence[Sequence[Pose]]) -> None:
    followed = sum(match(rig, left, right) is not None for left, right in views)
    if followed < _LEAST_FOLLOWED * len(views):
        raise PoorCalibration(
            f"the two views make one body in only {followed} of {len(views)} poses. Cameras that face each "
            "other cannot be used: put both on the screen's side, and stand there alone"
        )
