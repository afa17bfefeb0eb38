import struct

import numpy as np
import pytest

from gestured.capture.camera.pictures.cameras import Cameras
from gestured.capture.source import open_source
from gestured.errors import InputError
from tests.capture.camera.studio import write_video


def counting(path, frames, fps, codec="MJPG"):
    images = (np.full((96, 128, 3), 8 * index, np.uint8) for index in range(frames))
    return str(write_video(path, images, fps, codec))


@pytest.mark.parametrize(("name", "codec"), [("a.avi", "MJPG"), ("a: b.mp4", "mp4v")])
def test_a_video_gives_every_picture_on_its_own_clock(tmp_path, name, codec):
    cameras = Cameras([counting(tmp_path / name, 10, 20, codec)])
    seen = [(picture.t, picture.image().mean()) for (picture,) in cameras.read()]
    assert not cameras.live
    np.testing.assert_allclose([t for t, _ in seen], np.arange(10) / 20)
    np.testing.assert_allclose([grey for _, grey in seen], 8 * np.arange(10), atol=4)


def test_a_video_is_turned_as_a_phone_marks_it(tmp_path):
    image = np.zeros((96, 128, 3), np.uint8)
    image[:48] = 255
    path = write_video(tmp_path / "a.mp4", [image], 30, "mp4v")
    data = bytearray(path.read_bytes())
    quarter_turn = (0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30)
    struct.pack_into(">9i", data, data.index(b"tkhd") + 44, *quarter_turn)
    path.write_bytes(data)
    (turned,) = (picture.image().copy() for (picture,) in Cameras([str(path)]).read())
    assert turned.shape == (128, 96, 3)
    assert turned[:, :40].max() < 20 and turned[:, 56:].min() > 235


def test_motion_jpeg_is_decoded_no_larger_than_needed(tmp_path):
    for (picture,) in Cameras([counting(tmp_path / "a.avi", 1, 30)]).read():
        assert [picture.image(reduction).shape[1] for reduction in (5, 1)] == [32, 128]


def test_videos_of_different_rates_are_paired_by_time_until_one_ends(tmp_path):
    cameras = Cameras([counting(tmp_path / "a.avi", 30, 30), counting(tmp_path / "b.avi", 8, 10)])
    times = np.array([(left.t, right.t) for left, right in cameras.read()])
    np.testing.assert_allclose(times, np.arange(8)[:, None] / (10, 10), atol=1e-3)


def test_a_picture_that_was_left_until_after_the_next_is_refused(tmp_path):
    readings = Cameras([counting(tmp_path / "a.avi", 3, 30)]).read()
    (first,), _ = next(readings), next(readings)
    with pytest.raises(RuntimeError, match="after the next"):
        first.image()


def test_a_file_that_is_no_video_is_named(tmp_path):
    path = tmp_path / "notes.mp4"
    path.write_text("not a video")
    with pytest.raises(InputError, match=r"notes\.mp4 is not a video"):
        list(Cameras([str(path)]).read())


@pytest.mark.parametrize(
    ("targets", "words"),
    [
        (["0", "0"], "two different views"),
        (["0", __file__], "a camera and a file"),
        (["absent.mp4"], "no video file 'absent.mp4'"),
        (["x" * 5000], "no video file"),
    ],
)
def test_targets_that_cannot_work_are_refused(targets, words):
    with pytest.raises(InputError, match=words):
        Cameras(targets)


@pytest.mark.parametrize(("spec", "words"), [("stereo:0", "two cameras"), ("stereo:0,2", "--calibration")])
def test_an_incomplete_stereo_source_says_what_it_lacks(spec, words):
    with pytest.raises(InputError, match=words):
        open_source(spec)
