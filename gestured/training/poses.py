"""Fitting the poses in which a gesture can be held, and how θ is read from them."""

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.model.model import HeldPose, Readout
from gestured.motion.feature_names import Feature
from gestured.training.copies import Copy
from gestured.training.design import Design
from gestured.training.readouts import placeless, samples_of
from gestured.training.regression import regress, relevance

_HOLDING_OFFSETS = (3, 6, 9)  # rows after the stroke's end
_MOST_POSES = 64
_HOLD_RADIUS = 0.25  # of the distance from where a stroke starts to where it ends
#: A stroke must usually start this many radii from every pose, or rest would count as holding.
_CLEARANCE = 1.5
#: θ from one frame may be this many times less sure than θ from the whole stroke.
_MOST_DOUBT = 2.5
_FEWEST_TO_FIND_STRAYS = 20


def fit_held_pose(design: Design, plain: Copy, stroke_sd: Floats) -> HeldPose | None:
    """None unless the gesture ends away from where it began, in a pose that tells θ."""
    features = _static(design.features)
    if not features:
        return None
    starts = plain.row_at([example.start for example in design.examples])
    ends = plain.row_at([example.end for example in design.examples])
    before, after = _poses_at(plain, starts, features), _poses_at(plain, ends, features)
    tracked = np.isfinite(before + after).all(axis=1)
    if not tracked.any():
        return None
    before, after = before[tracked], after[tracked]
    radius = _HOLD_RADIUS * float(np.median(np.linalg.norm(after - before, axis=1)))
    poses = _typical(after, radius)
    if not radius or np.median(_gaps(before, poses)) < _CLEARANCE * radius:
        return None
    readouts = tuple(filter(None, (_pose_readout(design, plain, ends, _static(r)) for r in design.readings)))
    if not readouts or (readouts[0].sd > _MOST_DOUBT * stroke_sd).any():
        return None
    return HeldPose(features=features, poses=poses, radius=radius, readouts=readouts)


def _static(features: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in features if not Feature.parse(name).is_velocity)


def _poses_at(copy: Copy, rows: Ints, features: tuple[str, ...]) -> Floats:
    return copy.rows[rows][:, copy.columns(features)].astype(np.float64)


def _pose_readout(design: Design, plain: Copy, ends: Ints, features: tuple[str, ...]) -> Readout | None:
    rows = np.minimum(np.add.outer(ends, _HOLDING_OFFSETS).ravel(), len(plain.rows) - 1)
    inputs = _poses_at(plain, rows, features)
    usable = np.isfinite(inputs).all(axis=1)
    if not (features and usable.any()):
        return None
    samples = samples_of(design.examples, np.flatnonzero(usable) // len(_HOLDING_OFFSETS), inputs[usable])
    allowed = placeless(features)
    emphases = [allowed, allowed * relevance(samples) ** 8]
    return regress(features, samples, np.arange(len(features)), emphases)[0]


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
