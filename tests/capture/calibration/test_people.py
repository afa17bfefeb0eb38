"""With somebody in view, through the pose networks: real footage, and a puppet on live cameras."""

from dataclasses import replace

import numpy as np
import pytest

from gestured.capture.calibration import person_views, procedure
from gestured.capture.calibration.board import Charuco, Chessboard
from gestured.capture.calibration.footage import Footage
from gestured.capture.calibration.measurements import Measurements
from gestured.capture.calibration.procedure import calibrate, orient_calibration
from gestured.capture.calibration.result import PoorCalibration
from gestured.capture.camera.geometry.rig_file import save_rig
from gestured.capture.camera.networks import FOLDER_VARIABLE
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.people.pose import HEAD, SHOULDERS, WRISTS
from gestured.capture.sources import stereo
from gestured.motion.recording import Recording
from tests.capture.calibration.scenes import misplacements_of, turn_error_deg
from tests.capture.camera.fakes import FakeWebcam
from tests.capture.camera.footage import HANDS_IN_VIEW, caliscope
from tests.capture.camera.studio import kiosk_rig, render, room, standing

BOARD = Charuco(4, 5, 0.054)


@pytest.fixture(scope="module")
def footage(shared):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(FOLDER_VARIABLE, str(shared / "camera" / "models"))
        yield caliscope(shared, 2, 3)


@pytest.fixture(scope="module")
def by_board(footage):
    return calibrate(footage.left, footage.right, BOARD)


@pytest.fixture(scope="module")
def tracked(footage, by_board, tmp_path_factory):
    """(frames, points, 3), as the stereo source gives them from the saved file."""
    path = tmp_path_factory.mktemp("rig") / "calibration.toml"
    by_board.save(path)
    readings = stereo.open_source(footage.target, stereo.Settings(calibration=path)).read()
    return Recording.of(next(readings) for _ in range(HANDS_IN_VIEW.stop)).points[HANDS_IN_VIEW]


@pytest.fixture(scope="module")
def waving(footage):
    """Finding the poses takes most of the time, and does not depend on what was measured."""
    videos = Footage(str(footage.left), str(footage.right), [(1280, 720)] * 2, 0)
    return person_views.collect_waving(videos, PoseEstimator(), lambda *_: None)


def compare(name, calibration, truth, tracked, world):
    """Degrees, share of the baseline, and median metres at the wrists. `tracked` is in `world`'s axes."""
    wrists = tracked[:, WRISTS].reshape(-1, 3)
    wrists = wrists[np.isfinite(wrists[:, 0])]
    rig = calibration.rig
    apart_m = misplacements_of(wrists, rig if truth is world else truth, world)
    figures = turn_error_deg(rig, truth), rig.baseline / truth.baseline - 1, np.median(apart_m)
    print(
        f"\n{name}: {calibration.views} views, {calibration.error_px:.2f} px, "
        f"doubt {calibration.length_doubt:.1%}; {figures[0]:.1f}°, baseline {figures[1]:+.1%}, "
        f"wrists {1000 * figures[2]:.1f} mm, "
        f"95% within {1000 * np.percentile(apart_m, 95):.1f} mm"
    )
    return figures


def test_an_inverted_charuco_board_agrees_with_the_published_calibration(footage, by_board, tracked):
    turn_deg, baseline, wrists_m = compare("board", by_board, footage.rig, tracked, by_board.rig)
    assert by_board.error_px < 0.5
    assert turn_deg < 2.5
    assert abs(baseline) < 0.015
    assert wrists_m < 0.003


def test_the_saved_file_gives_frames_in_the_kiosks_axes(by_board, tracked):
    left, right = np.nanmedian(tracked[:, SHOULDERS], axis=0).astype(float)
    neck = (left + right) / 2
    assert by_board.rig.oriented
    np.testing.assert_allclose(right - left, (0.36, 0, 0), atol=0.05)
    np.testing.assert_allclose(np.nanmedian(tracked[:, HEAD], axis=0) - neck, (0, 0.2, 0), atol=0.07)
    assert 0.5 < neck[2] < 1.5
    assert np.nanmedian(tracked[:, WRISTS, 2]) < neck[2] - 0.1


@pytest.mark.parametrize("known", [{"baseline_m": 0.626}, {"baseline_m": 0.626, "arm_m": 0.566}])
def test_with_no_board_the_wrists_are_near_where_the_board_puts_them(
    footage, by_board, tracked, waving, known, monkeypatch
):
    monkeypatch.setattr(procedure, "collect_waving", lambda videos, *_: next(videos.read()) and waving)
    monkeypatch.setattr(person_views, "_MOST_BODIES", 10)
    by_person = calibrate(footage.left, footage.right, Measurements(**known))
    turn_deg, baseline, wrists_m = compare(known, by_person, by_board.rig, tracked, by_board.rig)
    assert by_person.rig.oriented
    assert turn_deg < 6
    assert abs(baseline) < 0.02
    assert wrists_m < 0.03


def test_with_no_board_unlike_lenses_are_refused(shared, footage):
    """Accepted, this pair would make the gap between the wrists 30% too wide."""
    unlike = caliscope(shared, 0, 3)
    with pytest.raises(PoorCalibration, match="need a board"):
        calibrate(unlike.left, unlike.right, Measurements(unlike.rig.baseline))


def test_caliscopes_own_file_is_given_the_persons_axes(footage, by_board, monkeypatch):
    monkeypatch.setattr(person_views, "_MOST_BODIES", 20)
    rig = orient_calibration(
        str(footage.left), str(footage.right), footage.left.with_name("camera_array.toml")
    )
    assert (rig.left.name, rig.right.name, rig.metric, rig.oriented) == ("cam_2", "cam_3", True, True)
    assert rig.baseline == pytest.approx(footage.rig.baseline)
    np.testing.assert_allclose(rig.left.rotation, by_board.rig.left.rotation, atol=0.12)


def test_a_wrong_scale_shows_in_the_person(footage, by_board, monkeypatch):
    shrunk = replace(by_board, rig=by_board.rig.reframed(np.eye(3), np.zeros(3), 0.4))
    monkeypatch.setattr(procedure, "collect_board", lambda *_: ())
    monkeypatch.setattr(procedure, "fit_board", lambda *_: shrunk)
    monkeypatch.setattr(person_views, "_MOST_BODIES", 10)
    with pytest.raises(PoorCalibration, match=r"shoulders come out 0\.1\d m apart"):
        calibrate(footage.left, footage.right, BOARD)


def test_an_interruption_while_standing_keeps_the_calibration(shared, networks, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(procedure, "collect_standing", interrupt)
    folder = shared / "camera" / "opencv_chessboard"
    result = calibrate(folder, folder, Chessboard(9, 6, 0.025))
    assert (result.views, result.rig.oriented) == (13, False)


def test_on_cameras_the_axes_come_from_somebody_who_stands_still(bus, networks, monkeypatch, tmp_path):
    """They are faster at another shape, for which the calibration would not hold."""
    monkeypatch.setattr(person_views, "GET_READY_S", 0.2)
    monkeypatch.setattr(person_views, "STAND_S", 0.5)
    truth = kiosk_rig()
    for number, camera in enumerate(truth.cameras):
        picture = render(camera, [standing()], room(number))
        modes = {camera.size: 15, (640, 360): 30}
        bus.plug(number, FakeWebcam(lambda t, picture=picture: picture, fps=15, modes=modes))
    save_rig(tmp_path / "rig.toml", truth.reframed(truth.left.rotation, truth.left.centre))
    rig = orient_calibration("0", "1", tmp_path / "rig.toml")
    np.testing.assert_allclose(rig.left.rotation, truth.left.rotation, atol=0.2)
    np.testing.assert_allclose(rig.right.centre, (0.4, 0, 0), atol=0.08)
