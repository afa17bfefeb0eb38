"""`gestured doctor`, with fake cameras, videos and the emulated tracker in place of devices."""

import json
import os
import select
import subprocess
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gestured.capture.camera.networks import FOLDER_VARIABLE
from gestured.capture.polhemus import probe
from gestured.doctor import cameras, trackers
from gestured.doctor.examination import examine
from gestured.motion.recording_file import write_recording
from tests.capture.camera.fakes import METADATA, FakeWebcam
from tests.capture.camera.footage import caliscope, images
from tests.capture.camera.studio import room, write_video
from tests.capture.polhemus.movement import WRISTS, circling
from tests.commands import GESTURED
from tests.service.harness import Daemon


@pytest.fixture(autouse=True)
def apart(tmp_path, monkeypatch):
    """Away from this user's networks and taught gestures."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(cameras, "_MEASURE_S", 0.8)


@pytest.fixture
def doctor(tmp_path, bus):
    """Gives the findings as lines of `level subject: text`."""

    def run(source=None, calibration=None, config=None, **overrides):
        overrides |= {"source": source, "sources.stereo.calibration": calibration}
        findings = examine(config, {"control": tmp_path / "control"} | overrides, duration_s=2)
        return "\n".join(f"{level} {subject}: {text}" for level, subject, text in findings)

    return run


def test_a_machine_with_no_devices_has_no_fault_and_downloads_nothing(doctor, tmp_path, monkeypatch):
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    report = doctor()
    assert "note cameras: none found" in report
    assert "ok models: point, size" in report
    assert "note pose networks: not in" in report
    assert "\nfault" not in report
    assert not (tmp_path / "cache" / "gestured" / "pose").exists()


def test_a_port_that_was_not_named_is_listed_and_left_alone(doctor, monkeypatch):
    ours, theirs = os.openpty()
    monkeypatch.setattr(trackers, "serial_ports", lambda: [probe.Port(os.ttyname(theirs), "a lathe")])
    assert f"note serial port: {os.ttyname(theirs)} (a lathe)" in doctor()
    assert not select.select([ours], [], [], 0)[0]
    os.close(ours)
    os.close(theirs)


def test_cameras_are_listed_by_lasting_names_and_their_rates_measured(doctor, bus):
    picture = room()
    bus.plug(0, FakeWebcam(lambda t: picture, fps=10), serial="slow")
    bus.plug(2, FakeWebcam(lambda t: np.zeros_like(picture)), serial="covered")
    for node in ("video0", "video2"):  # named by its path, a plain file would be read as a video
        (bus.folder / node).unlink()
        os.mkfifo(bus.folder / node)
    bus.add_node(1, "Webcam", METADATA)
    report = doctor()
    assert report.count("note camera: Webcam is webcam:") == 2
    assert "usb-covered-video-index0, and for now webcam:2" in report
    assert "slow-video-index0 gives 640x480 at 10 pictures a second, not 30. Add light" in report
    assert "they are dark" in report
    assert "note next: gestured calibrate" in report


@pytest.mark.parametrize(("fault", "advice"), [("busy", "another program"), (None, "USB bus")])
def test_a_pair_that_cannot_stream_is_a_fault(doctor, bus, monkeypatch, fault, advice):
    picture = room()
    bus.plug(0, FakeWebcam(lambda t: picture, offers_mjpg=False))
    bus.plug(1, FakeWebcam(lambda t: picture, offers_mjpg=False), fault=fault)
    if fault is None:
        monkeypatch.setattr(
            bus, "is_overloaded_by", lambda capture: capture._webcam is bus._webcams[bus.folder / "video1"]
        )
    report = doctor("stereo:0,1")
    assert "fault calibration: none was given" in report
    assert advice in report.partition("fault source: camera 1")[2]


def test_a_true_calibration_passes_on_real_footage(doctor, shared, networks, tmp_path):
    footage = caliscope(shared)
    report = doctor(f"stereo:{footage.target}", footage.calibration(tmp_path))
    assert "two cameras 0.63 m apart" in report
    assert "gives 1280x720 at 6 pictures a second" in report
    assert "ok calibration: the rays to a person meet" in report
    assert "\nfault" not in report


@pytest.mark.parametrize("mishap", ["moved", "swapped"])
def test_a_calibration_that_no_longer_fits_is_a_fault(doctor, shared, networks, tmp_path, mishap):
    footage = caliscope(shared)
    if mishap == "swapped":
        footage = footage._replace(left=footage.right, right=footage.left)
    else:
        turn, camera = Rotation.from_euler("x", 5, degrees=True).as_matrix(), footage.rig.right
        camera = replace(camera, rotation=turn @ camera.rotation, translation=turn @ camera.translation)
        footage = footage._replace(rig=replace(footage.rig, right=camera))
    report = doctor(f"stereo:{footage.target}", footage.calibration(tmp_path))
    assert "`gestured calibrate`" in report.partition("fault calibration")[2]


def test_a_video_stands_in_for_one_webcam(doctor, shared, networks):
    report = doctor(f"webcam:{shared}/camera/intel_asl/eat.mkv")
    assert "ok camera" in report
    assert "ok source" in report
    assert "ok up: the camera is upright" in report
    assert "ok fingers" in report


def test_it_says_which_way_is_up_and_catches_a_wrong_setting(doctor, shared, networks):
    source = f"webcam:{shared}/faults/camera_on_its_side.mp4"
    assert "ok up: the camera is on its side" in doctor(source)
    assert "fault up: the camera is on its side" in doctor(source, **{"sources.webcam.up": "top"})


def test_it_says_when_fingers_are_too_small_to_read(doctor, shared, networks, tmp_path):
    small = [cv2.resize(image, (160, 120)) for image in images(shared / "camera" / "intel_asl" / "eat.mkv")]
    report = doctor(f"webcam:{write_video(tmp_path / 'small.avi', small)}")
    assert "warning fingers: they cannot be read" in report
    assert "Raise the source's `size`" in report


def test_damaged_networks_are_a_fault_only_for_cameras(doctor, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    (tmp_path / "pose_detection.tflite").write_text("<html>")
    assert "warning pose networks" in doctor()
    assert "damaged or another version" in doctor("webcam:0").partition("fault pose networks")[2]


def test_a_named_tracker_is_measured(doctor, bench):
    emulator, _ = bench.connect("patriot")
    report = doctor(f"polhemus:{emulator.link}")
    assert "PATRIOT" in report.partition("ok tracker")[2].upper()
    assert "note sensor: right_wrist is at [" in report
    assert "warning sensor" not in report


def test_a_silent_fastrak_is_put_down_to_its_cable_and_a_silent_station_to_its_switch(doctor, bench):
    one_wrist = circling()
    one_wrist.points[:, WRISTS[1]] = np.nan
    emulator, _ = bench.connect("fastrak", "silent", recording=one_wrist)
    assert "null-modem cable" in doctor(f"polhemus:{emulator.link}").partition("fault tracker")[2]
    emulator.faults = ()
    assert "Select switches" in doctor(f"polhemus:{emulator.link}").partition("warning sensor: station 2")[2]


def test_a_broken_model_does_not_stop_the_other_checks(doctor, tmp_path):
    (tmp_path / "wave.json").write_text("{")
    write_recording(tmp_path / "take.csv", circling())
    report = doctor(f"replay:{tmp_path}/take.csv", models=tmp_path)
    assert "wave.json" in report.partition("fault models")[2]
    assert "gives 50 frames a second, with 4 points" in report


def test_a_running_daemons_source_is_left_to_it(doctor, tmp_path):
    with closing(Daemon(tmp_path)) as daemon:
        daemon.wait_until_up()
        daemon.status_when(lambda status: status.state == "ok")
        report = doctor("simulator", control=daemon.control.path)
    assert "ok daemon: running on the source simulator" in report
    assert "note source: left alone" in report


@pytest.mark.parametrize(("line", "status"), [('source = "simulator"', 0), ('sorce = "simulator"', 1)])
def test_the_command_exits_1_on_a_fault(tmp_path, line, status):
    (tmp_path / "kiosk.toml").write_text(f'control = "control"\n{line}')
    command = [*GESTURED, "doctor", "--config", "kiosk.toml", "--duration", "0.5", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    last = json.loads(done.stdout.splitlines()[-1])
    assert done.returncode == status
    assert (last["level"] == "fault") == ("did you mean source" in last["text"]) == bool(status)
