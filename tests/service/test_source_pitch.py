"""A pitched source, as the daemon, `doctor` and `detect` report it."""

import pytest

from gestured.motion.recording_file import write_recording
from tests.postures import pitched, posture
from tests.service.harness import gestured

WARNING = "seems to look down by about 20°"


@pytest.fixture
def tilted(scratch):
    write_recording(scratch / "tilted.csv", pitched(posture(), -20))
    return scratch / "tilted.csv"


def test_the_daemon_logs_once_and_shows_it_until_its_source_is_changed(start, scratch, tilted):
    looping = 'source = "replay:{}"\ncapture.speed = 10\nsources.replay.loop = true\n'.format
    daemon = start(config=looping(tilted))
    assert daemon.status_when(lambda status: status.pitch_deg).pitch_deg == -20
    for command in ("status", "doctor"):
        assert WARNING in gestured(command, "--config", daemon.config_file).stdout
    assert daemon.control.status().state == "ok"
    assert daemon.log.count(WARNING) == 1
    write_recording(scratch / "level.csv", posture())
    daemon.configure(looping(scratch / "level.csv"))
    daemon.control.reload()
    daemon.status_when(lambda status: status.pitch_deg is None)


def test_doctor_measures_a_source_itself(scratch, tilted):
    (scratch / "doctor.toml").write_text(f'source = "replay:{tilted}"\ncontrol = "control"\n')
    assert WARNING in gestured("doctor", "--config", scratch / "doctor.toml").stdout


def test_detect_warns_once(tilted):
    assert gestured("detect", tilted, tilted, check=True).stderr.count(WARNING) == 1
