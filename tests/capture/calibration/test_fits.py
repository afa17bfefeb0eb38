"""The geometry, on synthetic rigs whose truth is exact."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import least_squares

from gestured.capture.calibration import coverage, unknowns
from gestured.capture.calibration.adjustment import adjust
from gestured.capture.calibration.board import Chessboard, finder_for
from gestured.capture.calibration.board_fit import fit_board
from gestured.capture.calibration.measurements import Measurements
from gestured.capture.calibration.person_fit import fit_person
from gestured.capture.calibration.result import PoorCalibration
from gestured.capture.camera.geometry.rig import Rig
from gestured.capture.camera.people.pose import WRISTS
from tests.capture.calibration import scenes
from tests.capture.calibration.scenes import SIZES, board_poses, corner_pixels, desk_rig, noisy_views, waving
from tests.capture.camera.studio import camera_at, kiosk_rig

PLACES_M = finder_for(Chessboard(5, 3, 0.042)).places_m
AROUND_THE_BOARD = np.random.default_rng(0).uniform((-0.2, 1.35, 0.6), (0.2, 1.65, 0.9), (50, 3))


def test_adjustment_agrees_with_scipy_on_the_answer_and_its_covariance():
    rng = np.random.default_rng(0)
    x = np.linspace(0, 2, 30)
    y = rng.uniform(1, 2, (4, 1)) * np.exp(-0.7 * x) + 0.3 + rng.normal(0, 0.001, (4, 30))

    def residuals(shared, own):
        return (own * np.exp(-shared[0] * x) + shared[1] - y) / 0.05

    ours = adjust(residuals, lambda shared: shared - 1, np.ones(2), np.ones((4, 1)))
    plain = least_squares(lambda p: np.append(residuals(p[:2], p[2:, None]), p[:2] - 1), np.ones(6))
    np.testing.assert_allclose(np.append(ours.shared, ours.own), plain.x, atol=1e-3)
    np.testing.assert_allclose(ours.covariance, np.linalg.inv(plain.jac.T @ plain.jac)[:2, :2], rtol=0.02)


def test_projection_is_opencvs():
    rng = np.random.default_rng(0)
    rig = unknowns.rig_of(rng.normal(0, 0.1, unknowns.RIG_UNKNOWNS), SIZES)
    points = rng.uniform((-1, -1, 2), (1, 1, 3), (20, 3))
    expected = [camera.project(points) for camera in rig.cameras]
    np.testing.assert_allclose(unknowns.pixels_of(rig, points[None])[0], expected, atol=1e-8)


@pytest.mark.parametrize(("focal_px", "k1"), [(480, 0.05), (330, -0.2), (700, 0.1)])
def test_a_board_gives_the_true_rig(focal_px, k1):
    lens = {
        "matrix": np.array([[focal_px, 0, 326], [0, focal_px, 233], [0, 0, 1]]),
        "distortions": np.array([k1, 0.02, 0, 0, 0]),
    }
    truth = Rig(replace(desk_rig().left, **lens), desk_rig().right)
    result = fit_board(PLACES_M, corner_pixels(truth, PLACES_M, board_poses(25), noise_px=0.1), SIZES)
    assert result.error_px == pytest.approx(0.1 * 2**0.5, rel=0.15)
    assert result.rig.baseline == pytest.approx(truth.baseline, rel=0.003)
    assert result.rig.left.matrix[0, 0] == pytest.approx(focal_px, rel=0.01)
    assert scenes.turn_error_deg(result.rig, truth) < 0.5
    assert scenes.misplacements_of(AROUND_THE_BOARD, result.rig, truth).max() < 0.001


def test_views_that_moved_between_the_shutters_are_left_out():
    pixels = corner_pixels(desk_rig(), PLACES_M, board_poses(20), noise_px=0.1)
    pixels[:3, 1] += 12
    pixels[3:5, 0] = pixels[5:7, 1] = np.nan
    result = fit_board(PLACES_M, pixels, SIZES)
    assert result.views == 13
    assert scenes.misplacements_of(AROUND_THE_BOARD, result.rig, desk_rig()).max() < 0.001


def test_too_few_shared_views_are_refused():
    pixels = corner_pixels(desk_rig(), PLACES_M, board_poses(20))
    pixels[5:, 1] = np.nan
    with pytest.raises(PoorCalibration, match="in 5 different places, and 6 are needed"):
        fit_board(PLACES_M, pixels, SIZES)


def test_views_of_different_moments_are_refused():
    pixels = corner_pixels(desk_rig(), PLACES_M, board_poses(12))
    pixels[:, 1] = np.roll(pixels[:, 1], 1, axis=0)
    with pytest.raises(PoorCalibration, match="same moment"):
        fit_board(PLACES_M, pixels, SIZES)


def test_a_board_that_was_never_tilted_or_moved_far_is_refused_though_it_fits_well():
    poses = [(turn, np.add(at, (0, 0, 1.3))) for turn, at in board_poses(8, tilt_deg=1, spread_m=0.05)]
    with pytest.raises(PoorCalibration, match=r"uncertain.*tilted"):
        fit_board(PLACES_M, corner_pixels(kiosk_rig(), PLACES_M, poses, noise_px=0.1), SIZES)


@pytest.mark.parametrize("known", [{"baseline_m": 0.8}, {"baseline_m": 0.8, "arm_m": scenes.ARM_M}])
def test_a_waving_person_and_the_baseline_give_the_rig(known):
    bodies = waving(50)
    result = fit_person(noisy_views(kiosk_rig(), bodies), SIZES, Measurements(**known))
    wrists = np.array(bodies)[:, WRISTS].reshape(-1, 3)
    assert scenes.turn_error_deg(result.rig, kiosk_rig()) < 2
    assert result.rig.baseline == pytest.approx(0.8, rel=0.01)
    assert np.median(scenes.misplacements_of(wrists, result.rig, kiosk_rig())) < 0.02


def test_left_and_right_swapped_in_one_view_are_put_back():
    truth = Rig(camera_at((-1.2, 1.5, 0.3)), camera_at((0.9, 2.1, 0)))
    views = noisy_views(truth, waving(45))
    for view in views[::3]:
        view[1] = view[1].swapped()
    result = fit_person(views, SIZES, Measurements(truth.baseline))
    assert result.error_px < 1.2
    assert scenes.turn_error_deg(result.rig, truth) < 2


def test_a_person_who_does_not_wave_is_refused():
    with pytest.raises(PoorCalibration, match="wide circles"):
        fit_person(noisy_views(kiosk_rig(), waving(30, reach=0)), SIZES, Measurements(0.8))


def test_views_of_a_person_at_different_moments_are_refused():
    lefts, rights = zip(*noisy_views(kiosk_rig(), waving(45)), strict=True)
    with pytest.raises(PoorCalibration, match="same moment"):
        fit_person(list(zip(lefts, rights[5:], strict=False)), SIZES, Measurements(0.8))


def test_cameras_that_face_each_other_are_refused():
    truth = Rig(camera_at((0.2, 1.5, 0), (0, 1.2, 2.1)), camera_at((0.2, 1.5, 4.2), (0, 1.2, 2.1)))
    with pytest.raises(PoorCalibration, match="face each other"):
        fit_person(noisy_views(truth, waving(30)), SIZES, Measurements(truth.baseline))


def test_a_length_that_makes_a_giant_is_refused():
    with pytest.raises(PoorCalibration, match="measure it again"):
        fit_person(noisy_views(kiosk_rig(), waving(30)), SIZES, Measurements(2.0))


def test_long_footage_keeps_a_bounded_set_of_views_from_all_of_it():
    kept = coverage.DistinctViews(0.01)
    for index, place in enumerate(np.random.default_rng(0).uniform(0, 480, (160, 2))):
        kept.offer(np.broadcast_to(place, (2, 1, 2)), SIZES, index)
    assert 50 < len(kept.views) <= 100
    assert max(kept.views) > 140


def test_advice_names_the_empty_side_as_the_person_sees_it():
    pictures_left = np.array([(x, y) for x in (100, 300) for y in (80, 240, 400)], float)
    ninths = coverage.covered([np.array([pictures_left, pictures_left])], SIZES)
    assert coverage.describe(ninths) == "left 6/9, right 6/9 of the picture"
    assert coverage.emptiest_place(ninths) == "on your left"
