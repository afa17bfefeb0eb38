import numpy as np
from scipy.stats import multivariate_t

from gestured.hmm.chain import Chain
from gestured.hmm.linear import LinearGaussian
from gestured.model.model import Outline
from gestured.motion.features import complete_rows, measure
from gestured.motion.strokes import Activity
from gestured.spotting.outline import outline_scores
from tests.performances import acted

FEATURES = tuple(f"right_wrist-right_shoulder.{axis}" for axis in "xyz")


def test_outlines_differ_by_what_students_t_gives():
    take = acted("swipe_left", 1)
    (label,), recording = take.labels, take.recording
    rows, t = measure(recording, FEATURES)
    first, last = Activity(recording).outlined(label.start, label.end)
    frames = complete_rows(rows[(t >= first) & (t <= last)], 1)
    outlines, expected = [], []
    for mean, covariance in [(np.zeros(3), np.eye(3)), (np.ones(3), 0.01 * (1 + np.eye(3)))]:
        emissions = LinearGaussian(mean[None], np.zeros((1, 3, 0)), covariance[None])
        chain = Chain(np.ones(1), np.ones((1, 1)), emissions, np.zeros((0, 2)), True)
        outlines.append(Outline(features=FEATURES, chain=chain))
        expected.append(multivariate_t(mean, covariance, df=3).logpdf(frames).sum())
    scores = outline_scores(outlines, recording, label.start, label.end)
    np.testing.assert_allclose(np.diff(scores), np.diff(expected))
