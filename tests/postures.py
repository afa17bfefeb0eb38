"""A person who keeps still, as a level or pitched tracker sees them."""

import numpy as np
from scipy.spatial.transform import Rotation

from gestured.motion.body import ROW, no_points
from gestured.motion.recording import Recording


def pitched(recording, deg):
    """As a tracker that looks up by `deg` sees it."""
    return Recording(
        recording.t, recording.points @ Rotation.from_euler("x", deg, degrees=True).as_matrix().T
    )


def posture(seconds=10, *, neck=-11, upper_arm=2, forearm=10):
    """Each part is given by how far its upper end leans back, in degrees."""

    def upward(deg, length_m):
        return length_m * np.array([0, np.cos(np.radians(deg)), np.sin(np.radians(deg))])

    points = no_points()
    points[ROW["head"]] = upward(neck, 0.22)
    for side, x in (("left", -0.18), ("right", 0.18)):
        points[ROW[f"{side}_shoulder"]] = shoulder = np.array([x, 0, 0])
        points[ROW[f"{side}_elbow"]] = elbow = shoulder - upward(upper_arm, 0.3)
        points[ROW[f"{side}_wrist"]] = elbow - upward(forearm, 0.26)
    t = np.arange(round(30 * seconds)) / 30
    return Recording(t, np.tile(points, (len(t), 1, 1)))
