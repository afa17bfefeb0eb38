"""Videos and photographs in the place of recordings."""

import json
import os
import shutil
import subprocess
import sys

import joblib
import numpy as np
import pytest
from PIL import ExifTags, Image

import gestured
from gestured.capture.files import cache_key, footage
from gestured.capture.files.reading import RecordingFiles
from gestured.errors import InputError
from gestured.motion import cache
from gestured.motion.body import ROW
from gestured.motion.recording import Recording
from gestured.simulation import perform
from tests.capture.camera.studio import room, write_video
from tests.commands import GESTURED


def assert_same(one, other):
    np.testing.assert_array_equal(one.t, other.t)
    np.testing.assert_array_equal(one.points, other.points)


def run(*arguments, status=0):
    done = subprocess.run([*GESTURED, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize("kind", ["video", "photograph"])
def test_footage_gives_what_record_writes_and_is_tracked_once(request, kind, tracked, tmp_path):
    path = request.getfixturevalue(kind)
    gestured.record(f"webcam:{path}", tmp_path / "take.csv")
    assert not cache.cache_folder().exists()
    recorded = gestured.read_recording(tmp_path / "take.csv")
    assert np.isfinite(recorded.points[:, ROW["head"]]).all()
    for again in (path, path, shutil.copy(path, tmp_path / f"copy{path.suffix.lower()}")):
        assert_same(gestured.read_recording(again), recorded)
    assert tracked == [path.name]


def test_a_photograph_lasts_two_seconds_and_is_turned_as_its_exif_says(photograph, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    with Image.open(photograph) as image:
        image.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.jpeg", exif=exif, quality=98)
    upright, turned = map(gestured.read_recording, (photograph, tmp_path / "turned.jpeg"))
    assert np.ptp(turned.t) == pytest.approx(2, abs=0.05)
    trunk = [ROW["head"], ROW["left_shoulder"], ROW["right_shoulder"]]
    np.testing.assert_allclose(turned.points[-1, trunk], upright.points[-1, trunk], atol=0.05)


def test_a_video_of_nobody_is_a_recording_with_no_points(networks, tmp_path):
    path = write_video(tmp_path / "empty.avi", [room()] * 3, fps=1)  # Too slow for a CSV file's checks.
    recording = gestured.read_recording(path)
    assert len(recording) == 3
    assert np.isnan(recording.points).all()
    assert gestured.detect(path) == []


def test_new_content_under_an_old_name_and_date_is_tracked_again(video, shared):
    first, status = gestured.read_recording(video), video.stat()
    shutil.copyfile(shared / "data/utd_video/p01_clap_1.mp4", video)
    os.utime(video, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert not np.array_equal(gestured.read_recording(video).points, first.points, equal_nan=True)


def test_a_change_to_the_trackers_code_changes_the_key(tmp_path):
    shutil.copytree(gestured.__path__[0], tmp_path / "gestured", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "a.mp4").write_text("pictures")
    code = f"import pathlib, {cache_key.__name__} as keys; print(keys.cache_key(pathlib.Path('a.mp4')))"

    def key():
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip()

    assert key() == cache_key.cache_key(tmp_path / "a.mp4")
    with (tmp_path / "gestured/capture/camera/geometry/smoothing.py").open("a") as module:
        module.write("CHANGED = True\n")
    assert key() != cache_key.cache_key(tmp_path / "a.mp4")


def test_a_file_that_changes_while_it_is_tracked_is_not_cached(photograph):
    pieces = footage.stream_footage(photograph)
    next(pieces)
    photograph.write_bytes(photograph.read_bytes() + b"more")
    list(pieces)
    assert not cache.cache_folder().exists()


def test_a_cache_that_cannot_be_written_costs_one_warning(photograph, video, tmp_path, caplog):
    (tmp_path / "cache").write_text("a file, where a folder should be")
    assert all(len(gestured.read_recording(path)) for path in (photograph, video))
    assert caplog.text.count("cannot write to the cache") == 1


def test_workers_give_the_same_points_and_pass_on_a_refusal(video, photograph, tmp_path, monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    (tmp_path / "notes.mp4").write_text("not a video")
    told = []
    files = RecordingFiles([video, tmp_path / "notes.mp4", photograph], lambda *report: told.append(report))
    assert ("tracking 3 files on 2 cores", 0.0) in told
    assert told[-1][1] == 1
    with pytest.raises(InputError, match=r"notes\.mp4 is not a video"):
        files.read(tmp_path / "notes.mp4")
    shutil.rmtree(cache.cache_folder())
    for path in (video, photograph):
        assert_same(files.read(path), gestured.read_recording(path))


def test_a_replay_tracks_as_it_plays_and_fills_the_cache(video, tracked):
    played = Recording.of(gestured.open_source(f"replay:{video}").read())
    assert_same(played, gestured.read_recording(video))
    assert tracked == [video.name]


def test_labels_may_name_footage(video, photograph, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text(f"file,gesture,start,end\n{video.name},swipe_up,,\n{photograph.name},point,,\n")
    assert [take.name for take in gestured.read_takes(labels)] == [video.name, photograph.name]
    assert len(run("classify", labels).stdout.splitlines()) == 2
    assert json.loads(run("evaluate", labels, "--json").stdout)["labels"] == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.mp4", "words", "notes.mp4 is not a video"),
        ("notes.png", "words", "notes.png is not a photograph"),
        ("empty.jpg", "", "empty.jpg is not a photograph"),
        ("absent.mov", None, "cannot read"),
    ],
)
def test_a_file_with_no_pictures_is_refused_with_its_row(networks, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_text(content)
    (tmp_path / "labels.csv").write_text(f"file,gesture,start,end\n{name},wave,,\n")
    with pytest.raises(InputError, match=rf"labels\.csv line 2: .*{cause}"):
        gestured.read_takes(tmp_path / "labels.csv")
    assert cause in run("detect", tmp_path / name, status=2).stderr


def test_csv_files_load_neither_the_tracker_nor_the_daemon(tmp_path):
    gestured.write_recording(tmp_path / "take.csv", perform(1, 5).recording)
    command = [sys.executable, "-X", "importtime", *GESTURED[1:], "detect", tmp_path / "take.csv"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not loaded & {"cv2", "joblib", "zmq", "gestured.service.config"}
