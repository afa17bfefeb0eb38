"""Which gestures a hand can make by accident as it steers, judged by their models and not their names."""

from enum import Enum, auto

import numpy as np

from gestured.model.model import Model
from gestured.motion.feature_names import Feature

#: A path is along one line if this share of its squared velocity is, and goes one way if this share does.
_MOSTLY = 0.7
_SAMPLES = 200


class PathShape(Enum):
    #: Like a swipe.
    ONE_WAY = auto()
    #: Like a wave.
    TO_AND_FRO = auto()


def path_shape(model: Model) -> PathShape | None:
    """None unless the gesture is only a move of one wrist along a line across the screen."""
    variant, features = model.variants[0], [Feature.parse(name) for name in model.features]
    columns = [at for at, f in enumerate(features) if f.is_velocity and f.point == f"{variant.arm}_wrist"]
    if model.parameters or model.holds or len(columns) < 2 or any(f.is_of_hand for f in features):
        return None
    states = np.arange(model.states).repeat(_SAMPLES)
    frames = variant.chain.emissions.sample(states, np.empty(0), np.random.default_rng(0))
    velocities = frames[:, columns].reshape(model.states, _SAMPLES, -1).mean(axis=1)
    along = velocities[:, :2] @ np.linalg.svd(velocities[:, :2])[2][0]
    if along @ along <= _MOSTLY * np.sum(velocities**2):
        return None
    if abs(along.sum()) > _MOSTLY * np.abs(along).sum():
        return PathShape.ONE_WAY
    # An arm that is raised for some other gesture, and lowered again, turns only once.
    brisk = along[np.abs(along) > np.abs(along).mean() / 2]
    return PathShape.TO_AND_FRO if np.count_nonzero(np.diff(brisk > 0)) > 1 else None
