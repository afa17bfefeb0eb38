import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import gestured
from gestured.capture.files.reading import RecordingFiles
from gestured.capture.source import open_source
from gestured.errors import InputError
from gestured.model.file import load_models
from gestured.motion.body import BODY_POINTS, HAND_JOINTS, ROW
from gestured.motion.formats import bvh
from gestured.motion.formats.mapping import FileMapping
from gestured.motion.formats.point_names import find_points
from gestured.motion.recording import Recording
from gestured.motion.recording_file import read_recording, write_recording
from gestured.simulation import Person, perform
from gestured.spotting.recognizer import Recognizer
from tests.motion.exports import bvh_text, markers, trc_text, write_c3d

SIMULATED = perform(3, 9, gestures=["point", "size"], person=Person()).recording
TAKE = Recording(np.arange(len(SIMULATED)) / 30, SIMULATED.points[:, : len(BODY_POINTS)])
SHORT = TAKE.between(1.5, 1.8)
SUFFIXES = (".trc", ".c3d", ".bvh")


def export(path, recording):
    match path.suffix.lower():
        case ".trc":
            path.write_text(trc_text(recording.t, markers(recording)))
        case ".c3d":
            write_c3d(path, recording.t, markers(recording))
        case ".bvh":
            path.write_text(bvh_text(recording))
        case _:
            write_recording(path, recording)
    return path


def assert_body(recording, expected):
    assert_allclose(
        recording.points[:, : len(BODY_POINTS)], expected.points[:, : len(BODY_POINTS)], atol=1e-5
    )
    assert_allclose(recording.t, expected.t, atol=1e-5)


def assert_same_detections(tmp_path, recording):
    def detections(played):
        events = Recognizer(load_models()).push_recording(played)
        return [event for event in events if isinstance(event, gestured.Detection)]

    expected = detections(recording)
    assert expected
    for suffix in (".csv", *SUFFIXES):
        found = detections(gestured.read_recording(export(tmp_path / f"take{suffix}", recording)))
        assert [each.gesture for each in found] == [each.gesture for each in expected]
        for each, twin in zip(found, expected, strict=True):
            assert (each.t, *each.theta.values()) == pytest.approx((twin.t, *twin.theta.values()), abs=0.01)


def test_a_take_gives_the_same_detections_in_every_format(tmp_path):
    assert_same_detections(tmp_path, TAKE)


def test_a_video_gives_the_same_detections_as_its_exports(tmp_path, shared, monkeypatch):
    monkeypatch.setenv("GESTURED_POSE_MODELS", str(shared / "camera/models"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    tracked = gestured.read_recording(shared / "data/utd_video/p01_swipe_left_1.mp4")
    assert_same_detections(tmp_path, Recording(tracked.t, tracked.points[:, : len(BODY_POINTS)]))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_export_is_replayed_in_our_units_and_axes(tmp_path, caplog, suffix):
    assert_body(
        Recording.of(open_source(f"replay:{export(tmp_path / f'TAKE{suffix.upper()}', TAKE)}").read()), TAKE
    )
    assert len(caplog.messages) == 1


@pytest.mark.parametrize("suffix", [".trc", ".c3d"])
def test_a_lost_marker_loses_its_point_and_moves_no_other(tmp_path, suffix):
    gappy = Recording(TAKE.t, TAKE.points.copy())
    gappy.points[10:20, [ROW["left_elbow"], ROW["right_thumb"]]] = np.nan
    assert_body(read_recording(export(tmp_path / f"take{suffix}", gappy)), gappy)


def test_a_c3d_file_is_read_past_the_largest_count_of_frames(tmp_path):
    path = export(tmp_path / "take.c3d", TAKE)
    content, start = bytearray(path.read_bytes()), 0xFFFF - 9
    content[6:10] = np.array([start, 0xFFFF], "<u2").tobytes()  # The header's first and last frame.
    path.write_bytes(content.replace(b"ACTUAL_START_FIELD", b"UNUSED_START_FIELD"))
    assert_body(Recording(TAKE.t, read_recording(path).points[: len(TAKE)]), TAKE)


def test_a_wrong_unit_in_a_heading_gives_way_to_the_body(tmp_path):
    (tmp_path / "take.trc").write_text(trc_text(TAKE.t, markers(TAKE), unit="m"))
    assert_body(read_recording(tmp_path / "take.trc"), TAKE)


def test_files_from_one_tracker_draw_one_remark_and_a_count(tmp_path, caplog):
    paths = [export(tmp_path / f"{number}.trc", SHORT) for number in range(4)]
    files = RecordingFiles(paths)
    for path in paths:
        files.read(path)
    files.warn_of_pitch()
    assert ["0.trc" in caplog.messages[0], "in 4 files" in caplog.messages[1]] == [True] * len(
        caplog.messages
    )


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("LeftShoulder LeftArm LeftForeArm LeftHand", "- shoulder elbow wrist"),
        ("LeftCollar LeftShoulder LeftElbow LeftWrist", "- shoulder elbow wrist"),
        (
            "clavicle_l upperarm_l lowerarm_l hand_l index_01_l pinky_03_l",
            "- shoulder elbow wrist index1 little3",
        ),
        ("Bip01_L_Clavicle Bip01_L_UpperArm Bip01_L_Forearm Bip01_L_Hand", "- shoulder elbow wrist"),
        (
            "ShoulderLeft ElbowLeft WristLeft HandLeft HandTipLeft ThumbLeft",
            "shoulder elbow wrist - index thumb",
        ),
        ("L.Acromium L.Bicep L.Elbow L.Wrist.Med L.Wrist.Lat", "shoulder - elbow wrist wrist"),
        ("Ann:LSHO Ann:LUPA Ann:LELB Ann:LWRA Ann:LWRB Ann:LWristAngles", "shoulder - elbow wrist wrist -"),
        (
            "LeftHand LeftHandRing3 LeftHandRing3_end LEFT_THUMB_CMC LeftFootIndex",
            "wrist ring3 ring thumb1 -",
        ),
    ],
)
def test_usual_names_are_our_points(tmp_path, names, expected):
    found = find_points(tmp_path, names.split(), FileMapping())
    points = found.gather(np.ones((1, len(found.used), 3)) * (np.array(found.used) + 1)[:, None])[0, :, 0]
    joints = np.array(expected.split())
    wanted = {ROW[f"left_{joint}"]: np.flatnonzero(joints == joint).mean() + 1 for joint in {*joints} - {"-"}}
    assert {row: points[row] for row in np.flatnonzero(np.isfinite(points))} == wanted


def test_the_head_of_opensims_walker_is_between_its_temples(tmp_path):
    assert find_points(tmp_path, ["R.Wrist", "Top.Head", "R.Temple", "L.Temple"], FileMapping()).used == [
        0,
        2,
        3,
    ]


def test_our_own_names_are_usual(tmp_path):
    names = [f"right_{joint}" for joint in HAND_JOINTS]
    points = find_points(tmp_path, names, FileMapping()).gather(np.arange(1.0, 64).reshape(1, 21, 3))
    assert points[0, [ROW[name] for name in names]].ravel().tolist() == list(range(1, 64))


def test_unknown_names_are_listed_and_a_folders_mapping_covers_them(tmp_path):
    named = {name.replace("WR", "Cuff"): path for name, path in markers(TAKE).items()}
    (tmp_path / "take.trc").write_text(trc_text(TAKE.t, named))
    with pytest.raises(InputError, match=r"no wrist .*'LCuffA'.*take\.mapping\.toml"):
        read_recording(tmp_path / "take.trc")
    mapping = '[points]\nleft_wrist = ["LCuffA", "LCuffB"]\nright_wrist = ["RCuffA", "rcuffb"]'
    (tmp_path / "gestured.mapping.toml").write_text(mapping)
    assert_body(read_recording(tmp_path / "take.trc"), TAKE)


def test_one_of_two_people_must_be_chosen(tmp_path):
    people = {"Ann": markers(TAKE.mirrored()), "Bo": markers(TAKE)}
    write_c3d(
        tmp_path / "take.c3d", TAKE.t, {f"{who}:{n}": p for who in people for n, p in people[who].items()}
    )
    with pytest.raises(InputError, match="'bo' and 'ann'"):
        read_recording(tmp_path / "take.c3d")
    (tmp_path / "take.mapping.toml").write_text('prefix = "Bo"')
    assert_body(read_recording(tmp_path / "take.c3d"), TAKE)
    (tmp_path / "take.mapping.toml").write_text('prefix = "Ann"\nmirrored = true')
    assert_body(read_recording(tmp_path / "take.c3d"), TAKE)


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ('axes = "x,y,y"', "axes: name the axes"),
        ('points.wrist = "LWRA"', "'wrist' is none of our points"),
        ('points.head = "Top"', "has no point 'Top'"),
        ("units = 1", "units"),
        ("unit = ", "not a usable mapping"),
        ("#" * 70_000, "64 kB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_mapping_gets_its_cause(tmp_path, mapping, cause):
    (tmp_path / "take.mapping.toml").write_text(mapping)
    with pytest.raises(InputError, match=cause):
        read_recording(export(tmp_path / "take.trc", SHORT))


def test_a_skeleton_of_rotations_ends_at_its_end_site(tmp_path):
    (tmp_path / "arm.bvh").write_text(
        "HIERARCHY\nROOT RightHand {\nOFFSET 1 0 0\nCHANNELS 2 Zrotation Xrotation\n"
        "JOINT RightHandIndex3 {\nOFFSET 0 0.1 0\nCHANNELS 1 Zrotation\n"
        "End Site {\nOFFSET 0 0.02 0\n}\n}\n}\n"
        "MOTION\nFrames: 2\nFrame Time: .0083333\n90 0 90\n90 90 0\n"
    )
    recording = read_recording(tmp_path / "arm.bvh")
    assert recording.t.tolist() == [0, 1 / 120]
    assert_allclose(recording.points[:, ROW["right_index"]], [[0.9, -0.02, 0], [1, 0, 0.12]], atol=1e-12)


def test_a_skeleton_of_no_known_unit_is_scaled_to_an_adult(tmp_path):
    (tmp_path / "take.bvh").write_text(bvh_text(Recording(TAKE.t, TAKE.points / 11)))
    assert_allclose(
        read_recording(tmp_path / "take.bvh").points[:, : len(BODY_POINTS)], TAKE.points, rtol=0.1, atol=1e-4
    )


def test_endless_joints_are_refused(tmp_path):
    (tmp_path / "deep.bvh").write_text("HIERARCHY\nROOT a\n{\n" + "JOINT b\n{\n" * bvh.MAX_JOINTS)
    with pytest.raises(InputError, match="limit of 2,000 joints"):
        read_recording(tmp_path / "deep.bvh")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    return {
        suffix: (path := export(folder / f"take{suffix}", SHORT), path.read_bytes()) for suffix in SUFFIXES
    }


@settings(max_examples=250)
@given(
    st.sampled_from(SUFFIXES),
    st.floats(0, 1),
    st.sampled_from([0, 1, 2, 9, 10**6]),
    st.sampled_from([b"", b"\n", b"\t", b"}", b"nan", b"1e99", b'"', b"-"]) | st.binary(max_size=2),
)
@pytest.mark.filterwarnings("error")
def test_a_damaged_export_gives_sound_frames_or_a_message(exported, suffix, where, length, replacement):
    path, content = exported[suffix]
    at = int(where**2 * len(content))
    path.write_bytes(content[:at] + replacement + content[at + length :])
    try:
        recording = read_recording(path)
    except InputError as error:
        assert path.name in str(error)
    else:
        assert np.isfinite(recording.t).all()
        assert not np.isinf(recording.points).any()
