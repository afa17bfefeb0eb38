import json
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
import zmq

from gestured.capture import recorder
from gestured.capture.recorder import record
from gestured.errors import InputError
from gestured.motion.recording_file import read_recording, write_recording
from tests.capture.polhemus.movement import circling
from tests.commands import GESTURED

RECORD = [*GESTURED, "record"]


@pytest.fixture
def replay(tmp_path):
    write_recording(tmp_path / "take.csv", circling())
    return f"replay:{tmp_path}/take.csv"


def test_file_is_recorded_to_its_end(replay, tmp_path):
    assert record(replay, tmp_path / "out.csv").frames == len(circling())
    np.testing.assert_allclose(read_recording(tmp_path / "out.csv").points, circling().points, atol=1e-5)


def test_duration_is_on_the_sources_clock_and_fills_the_progress_bar(tmp_path):
    fractions = []
    record("simulator", tmp_path / "out.csv", duration_s=60, report=lambda _, done: fractions.append(done))
    assert np.ptp(read_recording(tmp_path / "out.csv").t) == pytest.approx(60, abs=0.2)
    assert fractions[-1] == pytest.approx(1, abs=0.01)


def test_endless_simulator_does_not_fill_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_FRAMES", 100)
    assert record("simulator", tmp_path / "out.csv").frames == 100


@pytest.mark.parametrize("duration_s", [0, -1, float("nan")])
def test_duration_must_be_positive(duration_s, tmp_path):
    with pytest.raises(InputError, match="above 0"):
        record("simulator", tmp_path / "out.csv", duration_s=duration_s)


def test_existing_file_is_replaced_only_when_asked_and_only_by_frames(replay, tmp_path):
    out = tmp_path / "out.csv"
    out.write_text("mine")
    with pytest.raises(InputError, match="exists"):
        record(replay, out)
    with pytest.raises(InputError, match="no such port"):
        record(f"polhemus:{tmp_path}/absent", out, overwrite=True, patience_s=0)
    assert out.read_text() == "mine"
    record(replay, out, overwrite=True)
    assert len(read_recording(out)) == len(circling())


def test_recording_cannot_be_written_over_its_own_source(replay, tmp_path):
    with pytest.raises(InputError, match="is being read"):
        record(replay, tmp_path / "take.csv", overwrite=True)
    assert len(read_recording(tmp_path / "take.csv")) == len(circling())


def test_tracker_that_restarts_its_clock_and_then_dies_leaves_a_readable_file(tmp_path):
    endpoint = f"ipc://{tmp_path}/tracker"
    with zmq.Context() as context, context.socket(zmq.XPUB) as tracker, ThreadPoolExecutor() as aside:
        tracker.bind(endpoint)
        recording = aside.submit(record, f"zmq:{endpoint}", tmp_path / "out.csv", duration_s=2)
        while tracker.recv() != b"\x01frame":
            pass
        for t in (50.0, 50.1, 50.1, 0.0, 0.1):
            tracker.send_multipart([b"frame", json.dumps({"t": t, "points": {"head": [0, 1.6, 0]}}).encode()])
        wait([recording])
    assert read_recording(tmp_path / "out.csv").t == pytest.approx([50, 50.1, 51.1, 51.2])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_keeps_what_was_recorded(stop, tmp_path):
    out = tmp_path / "out.csv"
    with subprocess.Popen(
        [*RECORD, "--source", "simulator", "--out", out], stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None and not (out.exists() and out.stat().st_size > 20_000):
            time.sleep(0.01)
        process.send_signal(stop)
        said = process.communicate()[1]
    assert process.returncode == 0, said
    assert len(read_recording(out)) > 20


def test_source_can_come_from_a_configuration(replay, tmp_path):
    (tmp_path / "kiosk.toml").write_text(f"source = '{replay}'")
    subprocess.run([*RECORD, "--config", tmp_path / "kiosk.toml", "--out", tmp_path / "out.csv"], check=True)
    assert len(read_recording(tmp_path / "out.csv")) == len(circling())


def test_calibration_reaches_the_stereo_source(tmp_path):
    (tmp_path / "rig.toml").write_text("not TOML")
    options = ["--source", "stereo:left.mp4,right.mp4", "--calibration", "rig.toml", "--out", "out.csv"]
    for video in ("left.mp4", "right.mp4"):
        (tmp_path / video).touch()
    result = subprocess.run([*RECORD, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2
    assert "rig.toml" in result.stderr
    assert not (tmp_path / "out.csv").exists()
