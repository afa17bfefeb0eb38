"""Printed boards, photographed by a synthetic rig."""

import re

import cv2
import numpy as np
import pytest

from gestured.capture.calibration import board_views
from gestured.capture.calibration.board import Charuco, Chessboard, finder_for
from gestured.capture.calibration.printing import print_board
from gestured.capture.calibration.procedure import calibrate
from gestured.capture.calibration.result import PoorCalibration
from gestured.capture.camera.networks import FOLDER_VARIABLE
from gestured.errors import InputError
from tests.capture.calibration.scenes import board_poses, corner_pixels, desk_rig, photograph, turn_error_deg
from tests.capture.camera.fakes import FakeWebcam

A4_WIDTH_M = 0.297


@pytest.fixture(autouse=True)
def no_networks(tmp_path, monkeypatch):
    """A board needs none."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("board") / "board.png"
    print_board(path)
    return cv2.resize(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), (594, 420), interpolation=cv2.INTER_AREA)


def save_photographs(folder, page, poses):
    for camera in desk_rig().cameras:
        (folder / camera.name).mkdir()
        for index, pose in enumerate(poses, 1):
            # Only one side pads its numbers, so that the order of the letters would pair them wrongly.
            name = f"{index:02}.JPG" if camera.name == "left" else f"{index}.png"
            cv2.imwrite(str(folder / camera.name / name), photograph(camera, page, A4_WIDTH_M, pose))
    return folder / "left", folder / "right"


def test_the_printed_board_has_its_true_size(page):
    corners = finder_for(Charuco()).find([page])[0].reshape(3, 5, 2)
    assert np.diff(corners[..., 0], axis=1).mean() / 2 == pytest.approx(42, abs=0.05)
    assert np.diff(corners[..., 1], axis=0).mean() / 2 == pytest.approx(42, abs=0.05)


@pytest.mark.parametrize(
    ("board", "paper", "size_mm"), [(Charuco(), "A4", [297, 210]), (Charuco(4, 6, 0.06), "A3", [297, 420])]
)
def test_the_pdf_is_the_smallest_paper_that_holds_the_board(tmp_path, board, paper, size_mm):
    assert print_board(tmp_path / "board.pdf", board) == paper
    box = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+)", (tmp_path / "board.pdf").read_bytes())
    assert [float(points) * 25.4 / 72 for points in box.groups()] == pytest.approx(size_mm)


def test_photographs_of_the_printed_board_give_the_true_rig(tmp_path, page):
    result = calibrate(*save_photographs(tmp_path, page, board_poses(12)))
    assert result.error_px < 0.3
    assert result.rig.baseline == pytest.approx(desk_rig().baseline, rel=0.005)
    assert turn_error_deg(result.rig, desk_rig()) < 1
    assert not result.rig.oriented


@pytest.mark.parametrize("way", [{}, {"legacy": True}, {"turned": True}])
@pytest.mark.parametrize("inverted", [False, True])
def test_other_charuco_boards_are_read_however_they_were_printed(way, inverted):
    board = Charuco(7, 4, 0.04, "dict_5x5_100", marker_share=0.7)
    layout = board.layout(**way)
    page = layout.generateImage(60 * np.array(layout.getChessboardSize()) + 40, marginSize=20)
    finder = finder_for(board)
    pixels = finder.find([~page if inverted else page])[0]
    np.testing.assert_allclose(pixels, finder.places_m[:, :2] * 60 / 0.04 + 19.5, atol=0.6)


@pytest.mark.parametrize("corners", [(5, 5), (6, 4), (5, 4)])
def test_both_cameras_number_a_chessboards_corners_alike_however_it_is_turned(corners):
    squares = np.indices((corners[1] + 1, corners[0] + 1)).sum(axis=0) % 2
    page = np.pad(np.kron(squares, np.full((60, 60), 255)), 60, constant_values=255).astype(np.uint8)
    finder, rig = finder_for(Chessboard(*corners, 0.03)), desk_rig()
    for pose in board_poses(1, spread_m=0)[:1] + [
        (turn * type(turn).from_euler("z", angle, degrees=True), at)
        for angle in (45, 90, 135)
        for turn, at in board_poses(1, tilt_deg=0, spread_m=0)
    ]:
        pixels = finder.find([photograph(c, page, page.shape[1] / 2000, pose)[..., 0] for c in rig.cameras])
        assert np.abs(rig.triangulate(*pixels).gaps).max() < 0.001
        true = corner_pixels(rig, finder.places_m, [pose])[0]
        np.testing.assert_allclose(pixels.mean(axis=1), true.mean(axis=1), atol=0.2)


def test_cameras_are_read_with_advice_until_the_board_has_paused_in_enough_places(bus, page, monkeypatch):
    monkeypatch.setattr(board_views, "_ENOUGH_VIEWS", 10)
    rig, poses = desk_rig(), board_poses(16, tilt_deg=35, spread_m=0.25)
    reports = []

    def place():
        """The holder moves on once they are no longer told to keep still."""
        return sum("hold it still" not in what for what, _ in reports) // 2 % len(poses)

    for number, camera in enumerate(rig.cameras):
        pictures = [photograph(camera, page, A4_WIDTH_M, pose) for pose in poses]
        bus.plug(number, FakeWebcam(lambda t, pictures=pictures: pictures[place()], fps=20))
    result = calibrate("0", "1", report=lambda *report: reports.append(report))
    assert result.views >= 8
    assert result.rig.baseline == pytest.approx(rig.baseline, rel=0.005)
    assert reports[-1][1] == 1
    assert any("hold it still" in what for what, _ in reports)
    assert re.match(r"\d+ views; left \d/9, right \d/9", reports[-1][0])


def test_a_camera_that_is_not_there_is_named(bus):
    with pytest.raises(InputError, match="camera 0 is not plugged in"):
        calibrate("0", "1")


def test_another_board_than_the_one_named_is_refused_with_advice(tmp_path, page):
    with pytest.raises(PoorCalibration, match=r"neither camera saw a 5x5 ChArUco.*--board"):
        calibrate(*save_photographs(tmp_path, page, board_poses(3)), Charuco(5, 5))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "2 pictures from the left camera and .* has 1"),
        (lambda path: path.write_bytes(b""), r"2\.png is not a photograph"),
        (lambda path: cv2.imwrite(str(path), np.zeros((90, 90), np.uint8)), "must keep one size"),
    ],
)
def test_faults_in_a_folder_are_named(tmp_path, page, spoil, message):
    left, right = save_photographs(tmp_path, page, board_poses(2))
    spoil(right / "2.png")
    with pytest.raises(InputError, match=message):
        calibrate(left, right)
