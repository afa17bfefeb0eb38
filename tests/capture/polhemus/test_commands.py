"""`emulate` and `record` as users run them."""

import signal
import subprocess

import numpy as np
import pytest

from gestured.capture.polhemus.emulator.playback import Playback
from gestured.motion.recording import Recording
from gestured.motion.recording_file import read_recording, write_recording
from tests.capture.polhemus.movement import LOOP_S, WRISTS, circling, distances_from_path, frames_for
from tests.commands import GESTURED
from tests.service.harness import wait_for


def errors_at_best_lag(played, recorded):
    """Each wrist's distance from the played one, once the offset in time and the one shift are removed."""

    def errors(lag_s):
        t = recorded.t - recorded.t[0] + lag_s
        paths = played.points[:, WRISTS].reshape(len(played), 6).T
        expected = np.column_stack([np.interp(t, played.t, path, period=LOOP_S) for path in paths])
        difference = (recorded.points[:, WRISTS].reshape(-1, 6) - expected).reshape(-1, 3)
        difference = difference[np.isfinite(difference[:, 0])]
        return np.linalg.norm(difference - np.median(difference, axis=0), axis=1)

    return min(map(errors, np.arange(0, LOOP_S, 0.004)), key=np.median)


@pytest.mark.parametrize(
    ("model", "origin", "rate_hz"),
    [("fastrak", (0, 0, 0), 60), ("patriot", (-30, 2, -55), 60), ("liberty", (0.1, -1.2, 0.3), 240)],
)
def test_the_source_gives_the_played_movement_at_its_pace(bench, model, origin, rate_hz):
    _, readings = bench.connect(model, recording=circling(origin))
    recorded = Recording.of(frames_for(readings, 2))
    assert len(recorded) == pytest.approx(2 * rate_hz, rel=0.02)
    assert np.isfinite(recorded.points[:, WRISTS]).all()
    assert np.median(errors_at_best_lag(circling(origin), recorded)) < 0.002


def test_record_gets_back_what_emulate_plays(tmp_path):
    """This one runs in real time, so it looks at where the wrists were and not at when."""
    played, link, out = tmp_path / "played.csv", tmp_path / "port", tmp_path / "out.csv"
    write_recording(played, circling())
    with subprocess.Popen([*GESTURED, "emulate", "fastrak", played, "--link", link]) as emulator:
        try:
            wait_for(link.is_symlink)
            source = f"polhemus:{link}"
            subprocess.run(
                [*GESTURED, "record", "--source", source, "--out", out, "--duration", "2"], check=True
            )
        finally:
            emulator.send_signal(signal.SIGTERM)
    assert emulator.returncode == 0
    assert not link.is_symlink()
    recorded = read_recording(out)
    assert np.isfinite(recorded.points[0, WRISTS]).any()
    assert distances_from_path(recorded, circling(), Playback(circling()).shift_m).max() < 0.002


def test_recording_with_no_wrist_is_refused_by_name(tmp_path):
    (tmp_path / "head.csv").write_text("t,head.x,head.y,head.z\n0,0,1.6,0\n0.1,0,1.6,0\n")
    command = [*GESTURED, "emulate", "fastrak", "head.csv", "--link", "port"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2
    assert "head.csv: there is no 3-D wrist" in result.stderr
