"""Finding the poses in which a gesture counts as still held."""

import numpy as np

from gestured.model.model import HeldPose, Readout
from gestured.motion.feature_names import Feature
from gestured.support.arrays import Floats
from gestured.training.excerpts import Excerpts

_MOST_POSES = 64
_HOLD_RADIUS = 0.25  # of the distance from where a stroke starts to where it ends
#: A shape has no stroke, so its radius is in palm sizes.
_SHAPE_RADIUS = 0.9
#: A stroke must usually start this many radii from every pose, or rest would count as holding.
_CLEARANCE = 1.5
#: θ from one frame may be this many times less sure than θ from the whole stroke.
_MOST_DOUBT = 2.5
#: An error of this share of θ's range is always good enough, however exact the stroke's is.
_NEGLIGIBLE = 0.05
_FEWEST_TO_FIND_STRAYS = 20


def fit_held_pose(excerpts: Excerpts, readouts: tuple[Readout, ...], stroke_sd: Floats) -> HeldPose | None:
    """None unless the gesture is a shape or ends away from where it began, in a pose that tells θ."""
    features = tuple(name for name in excerpts.task.features.chain if Feature.parse(name).is_pose)
    is_shape = excerpts.task.examples[0].shape
    allowed_sd = np.maximum(_MOST_DOUBT * stroke_sd, _NEGLIGIBLE * np.ptp(excerpts.thetas, axis=0))
    if not (features and readouts and (is_shape or (readouts[0].sd <= allowed_sd).all())):
        return None
    strokes = excerpts.strokes(excerpts.plain)
    ends = np.array([excerpts.frames(s, features, np.array([s.first - s.last, 0])) for s in strokes])
    before, after = ends[np.isfinite(ends).all(axis=(1, 2))].swapaxes(0, 1)
    if not len(after):
        return None
    radius = _HOLD_RADIUS * float(np.median(np.linalg.norm(after - before, axis=1)))
    radius = _SHAPE_RADIUS if is_shape else radius
    poses = _typical(after, radius)
    if not (is_shape or (radius and np.median(_gaps(before, poses)) >= _CLEARANCE * radius)):
        return None
    return HeldPose(features=features, poses=poses, radius=radius, readouts=readouts)


def _gaps(points: Floats, poses: Floats) -> Floats:
    """From each point to the nearest pose."""
    gaps: Floats = np.linalg.norm(points[:, None] - poses, axis=2).min(axis=1)
    return gaps


def _typical(poses: Floats, radius: float) -> Floats:
    """A few poses that cover the rest, without the strays, which may be a hand at rest."""
    if len(poses) >= _FEWEST_TO_FIND_STRAYS:
        crowding = np.array([np.partition(np.linalg.norm(poses - pose, axis=1), 3)[3] for pose in poses])
        poses = poses[crowding <= np.percentile(crowding, 95)]
    chosen, gaps = [0], _gaps(poses, poses[:1])
    while len(chosen) < _MOST_POSES and gaps.max() > radius / 3:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, _gaps(poses, poses[chosen[-1:]]))
    return poses[chosen]
