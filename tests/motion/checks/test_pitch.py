import numpy as np
import pytest

import gestured
from gestured.motion.body import ROW
from gestured.motion.checks.pitch import Pitch, PitchEstimator, PitchSurvey
from gestured.motion.recording import Recording
from tests.postures import pitched, posture


def estimate(*recordings, **options):
    estimator = PitchEstimator(**options)
    for recording in recordings:
        estimator.push_recording(recording)
    return estimator.pitch()


def survey(recordings):
    survey = PitchSurvey()
    for number, recording in enumerate(recordings):
        list(survey.watch(f"{number}.csv", [recording]))
    survey.warn()


def lacking_elbows(recording):
    recording.points[:, [ROW["left_elbow"], ROW["right_elbow"]]] = np.nan
    return recording


@pytest.mark.parametrize("deg", [-30, -16, 16, 30])
def test_a_pitch_is_measured_alike_by_frames_and_by_recordings(deg):
    recording, live = pitched(posture(), deg), PitchEstimator()
    for frame in recording:
        live.push(frame)
    assert live.pitch() == estimate(recording) == estimate(lacking_elbows(recording)) == Pitch(deg)


def test_the_advice_has_the_right_signs():
    level_point = Recording(np.zeros(1), np.array([[[0.0, 0.0, -1.0]]]))
    assert pitched(level_point, -20).points[0, 0, 1] < 0
    text = str(estimate(pitched(posture(), -20)))
    assert "look down by about 20°, so elevation_deg reads about 20° too low" in text
    assert "turn the points by 20° about x" in text


@pytest.mark.parametrize(
    "recordings",
    [
        pytest.param([pitched(posture(), 10)], id="a slight pitch"),
        pytest.param([pitched(posture(1), 20)], id="too short"),
        pytest.param([posture(neck=-50)], id="a bow with hanging arms"),
        pytest.param([posture(3), pitched(posture(4), -30)], id="a stiff bow"),
        pytest.param([posture(upper_arm=5, forearm=80)], id="hands in the lap"),
        pytest.param([posture(upper_arm=30, forearm=35)], id="hands on a counter"),
        pytest.param([posture(upper_arm=-15, forearm=-15, neck=-5)], id="hands behind the back"),
        pytest.param([lacking_elbows(posture(neck=0, upper_arm=25, forearm=25))], id="an assumed trunk"),
        pytest.param([Recording(posture().t, pitched(posture(), 20).points * (1, 1, np.nan))], id="2-D"),
        pytest.param([Recording(posture().t, 0 * posture().points)], id="all zeros"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_it_is_silent_on(recordings):
    assert estimate(*recordings) is None


def test_a_tracker_that_is_levelled_is_cleared():
    assert estimate(pitched(posture(60), 20), posture(10), window_s=10) is None


def test_many_files_draw_one_warning(caplog):
    survey([posture(), *[pitched(posture(), 20)] * 3])
    (message,) = caplog.messages
    assert message.startswith("1.csv and 2 more: the camera or tracker seems to look up by about 20°")


def test_one_odd_file_among_many_draws_none(caplog):
    survey([pitched(posture(), 20), *[posture()] * 9])
    assert not caplog.messages


def test_short_files_are_judged_together(caplog):
    survey([pitched(posture(1), -20)] * 8)
    assert "taken together: the camera or tracker seems to look down" in caplog.text


@pytest.mark.parametrize("name", ["cad60", "kard", "msrc12", "talking"])
def test_real_people_are_level_until_they_are_turned(shared, caplog, name):
    takes = gestured.read_takes(shared / "data" / name / "labels.csv")
    assert not caplog.messages
    for deg, way in ((20, "up"), (-20, "down")):
        survey(pitched(take.recording, deg) for take in takes)
        assert f"seems to look {way}" in caplog.messages[-1]
