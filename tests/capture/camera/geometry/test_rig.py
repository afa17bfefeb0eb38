import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.capture.camera.geometry.rig import Rig
from gestured.capture.camera.geometry.rig_file import load_rig, save_rig
from gestured.errors import InputError
from tests.capture.camera.footage import caliscope
from tests.capture.camera.studio import kiosk_rig, standing

SAMPLE = Path(__file__).parents[3] / "samples" / "calibration-v1.toml"
RIG, BODY = kiosk_rig(), standing()
PIXELS = [camera.project(BODY) for camera in RIG.cameras]

# Sizes as floats, four distortions, named tables and a camera more than we need.
POSE2SIM = "".join(
    f"""[int_cam{number}_img]
name = "int_cam{number}_img"
size = [ 1088.0, 1920.0]
matrix = [ [ 1680.0, 0.0, 540.0], [ 0.0, 1680.0, 960.0], [ 0.0, 0.0, 1.0]]
distortions = [ -0.05, 0.14, 0.0, 0.0]
rotation = [ 1.7, 1.0, -0.4]
translation = [ {number}, 0.9, 2.9]
fisheye = false

"""
    for number in (3, 1, 2)
)


@pytest.mark.parametrize("lens", [{}, {"fisheye": True, "distortions": np.array([0.1, -0.02, 0, 0])}])
def test_triangulation_undoes_projection_through_a_distorting_lens(lens):
    rig = Rig(*(replace(camera, **lens) for camera in RIG.cameras))
    points, gaps = rig.triangulate(*(camera.project(BODY) for camera in rig.cameras))
    np.testing.assert_allclose(points, BODY, atol=1e-4)
    np.testing.assert_allclose(gaps, 0, atol=1e-4)


def test_the_gap_is_how_far_the_rays_miss_each_other():
    head = BODY[:1]
    _, gaps = RIG.triangulate(RIG.left.project(head), RIG.right.project(np.add(head, (0, 0.1, 0))))
    assert abs(gaps[0]) == pytest.approx(0.1, abs=0.005)


def test_rays_that_part_give_no_point():
    assert np.isnan(RIG.triangulate(np.array([[630.0, 240]]), np.array([[10.0, 240]])).points).all()


def test_a_smaller_picture_of_the_same_shape_needs_no_new_calibration():
    np.testing.assert_allclose(RIG.left.at_size((320, 240)).project(BODY), (PIXELS[0] + 0.5) / 2 - 0.5)
    with pytest.raises(InputError, match="640x480 but gives 1280x720"):
        RIG.left.at_size((1280, 720))


def test_a_saved_rig_loads_the_same_and_is_not_overwritten_unasked(tmp_path):
    path = tmp_path / "rig.toml"
    save_rig(path, RIG, notes={"error": 0.2})
    loaded = load_rig(path)
    assert (loaded.metric, loaded.oriented, loaded.left.name) == (True, True, "left")
    np.testing.assert_allclose(loaded.triangulate(*PIXELS).points, BODY, atol=1e-4)
    with pytest.raises(InputError, match="--force"):
        save_rig(path, RIG)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_the_first_format_always_opens_even_from_windows(tmp_path, saved):
    path = tmp_path / "rig.toml"
    path.write_bytes(saved(SAMPLE.read_text()).encode())
    np.testing.assert_allclose(load_rig(path).triangulate(*PIXELS).points, BODY, atol=1e-4)


@pytest.mark.parametrize("metadata", ["", "[metadata]\nadjusted = false\nerror = 0.0\n"])
def test_another_tools_file_gives_its_first_two_cameras_with_unit_and_axes_open(tmp_path, metadata):
    path = tmp_path / "Calib.toml"
    path.write_text(POSE2SIM + metadata)
    rig = load_rig(path)
    assert [camera.name for camera in rig.cameras] == ["int_cam3_img", "int_cam1_img"]
    assert (rig.left.size, rig.metric, rig.oriented) == ((1088, 1920), False, False)


def test_a_size_that_pose2sim_guessed_from_the_optical_centre_gives_way_to_the_pictures_own(tmp_path):
    path = tmp_path / "Calib.toml"
    path.write_text(
        POSE2SIM.replace("1088.0, 1920.0", "1030.6, 1990.2")
        .replace("540.0", "515.3")
        .replace("960.0", "995.1")
    )
    camera = load_rig(path).left
    np.testing.assert_array_equal(camera.at_size((1080, 1920)).matrix, camera.matrix)
    with pytest.raises(InputError, match="Write the true `size`"):
        camera.at_size((540, 960))
    path.write_text(POSE2SIM.replace("1088.0", "1087.984375"))
    assert load_rig(path).left.at_size((544, 960)).matrix[0, 0] == 840


def test_caliscopes_file_gives_the_cameras_that_the_videos_are_named_after(shared):
    footage = caliscope(shared, 3, 2)
    path = footage.left.with_name("camera_array.toml")
    assert [camera.name for camera in load_rig(path, ["0", "2"]).cameras] == ["cam_0", "cam_1"]
    for read, true in zip(
        load_rig(path, footage.target.split(",")).cameras, footage.rig.cameras, strict=True
    ):
        np.testing.assert_allclose(read.project(BODY), true.project(BODY), rtol=1e-6)


def test_cameras_that_caliscope_ignores_or_has_not_placed_are_passed_over(tmp_path):
    first, second, third = (
        re.sub(r"\[int_cam(.)_img]\nname.*", r"[cameras.\1]", table) for table in POSE2SIM.split("\n\n")[:3]
    )
    path = tmp_path / "camera_array.toml"
    path.write_text(f"[cameras.0]\nsize = [640, 480]\n{first}\nignore = true\n{second}\n{third}")
    assert [camera.name for camera in load_rig(path).cameras] == ["cam_1", "cam_2"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (POSE2SIM.replace("[ 1.7, 1.0, -0.4]", "[[1, 0, 0], [0, 1, 0], [0, 0, -1]]"), "not a rotation"),
        (POSE2SIM + "[metadata]\ngestured_format = 2", "format 2.*Upgrade"),
        (POSE2SIM.replace("1680.0", "nan", 1), r"\[int_cam3_img\] matrix\[0\]\[0\]"),
        (POSE2SIM.replace("1680.0", "0", 1), "positive fx"),
        (POSE2SIM.replace("0.14, 0.0, 0.0", "0.14"), "distortions needs 4 or 5"),
        (POSE2SIM.replace("rotation", "rotaton"), "rotation: Field required"),
        (POSE2SIM.replace("[ 3, 0.9", "[ 1, 0.9"), "one place"),
        (POSE2SIM.partition("\n\n")[0], "1 of the 2 cameras"),
        ("size = [1,\n\n}", "line 3"),
        ("a = " + "[" * 5000, "not a calibration"),
        ("#" * (2 << 20), "larger than 1 MB"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_file_is_refused_with_the_place_and_the_cause(tmp_path, text, words):
    path = tmp_path / "rig.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=rf"rig\.toml.*{words}"):
        load_rig(path)


@given(start=st.integers(0, 1500), cut=st.integers(0, 30), junk=st.binary(max_size=6))
def test_a_damaged_file_loads_or_is_refused_but_never_crashes(tmp_path_factory, start, cut, junk):
    path = tmp_path_factory.getbasetemp() / "damaged.toml"
    sample = SAMPLE.read_bytes()
    path.write_bytes(sample[:start] + junk + sample[start + cut :])
    try:
        assert np.isfinite(load_rig(path).baseline)
    except InputError as error:
        assert str(path) in str(error)
