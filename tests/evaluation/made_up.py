"""Labels and detections written out by hand, so that every figure can be checked on paper."""

import numpy as np

from gestured.evaluation.outcomes import judge
from gestured.evaluation.scores import Evaluation
from gestured.motion.body import no_points
from gestured.motion.labels import Label, Take
from gestured.motion.recording import Recording
from gestured.spotting.events import Detection


def detection(gesture, t, **theta):
    return Detection(1, 1, "right", gesture, theta, t, dict.fromkeys(theta, 1.0), 0.9, t - 1, t)


def evaluation(labels, detections, gestures=("point", "wave"), t=None, file="take.csv", subject=""):
    """Six minutes, by default."""
    t = np.arange(361.0) if t is None else t
    take = Take(file, Recording(t, np.tile(no_points(), (len(t), 1, 1))), tuple(labels), subject)
    return Evaluation(gestures, 0.5, 0.5, [judge(take, detections, gestures, 0.5)])


def mixed_evaluation():
    """Two hits, one repeated; a wave taken for a point; a plain miss; a bow with no model; a stray wave."""
    ahead = {"azimuth_deg": 0.0, "elevation_deg": 0.0}
    labels = [
        Label("point", 10, 11, ahead),
        Label("point", 20, 21, ahead),
        Label("wave", 30, 31),
        Label("wave", 40, 41),
        Label("bow", 50, 51),
    ]
    detections = [
        detection("point", 11.1, azimuth_deg=1.0, elevation_deg=0.0),
        detection("point", 11.4, azimuth_deg=50.0, elevation_deg=0.0),
        detection("point", 21.3, azimuth_deg=-5.0, elevation_deg=0.0),
        detection("point", 31.0, azimuth_deg=0.0, elevation_deg=0.0),
        detection("wave", 100.0),
    ]
    return evaluation(labels, detections)
