import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gestured.errors import InputError
from gestured.motion.body import BODY_POINTS, HAND, ROW, SIDES, with_every_row
from gestured.motion.recording import Recording
from gestured.motion.recording_file import read_recording
from gestured.simulation import Person, perform
from tests.motion.exports import (
    MEDIAPIPE_HAND,
    MEDIAPIPE_POSE,
    cells,
    csv_text,
    hand_landmarks,
    pose_landmarks,
)
from tests.motion.spreadsheet import SAVED_AS

BODY = slice(len(BODY_POINTS))
SIMULATED = perform(3, 4, gestures=["point"], person=Person()).recording
TAKE = Recording(SIMULATED.t, with_every_row(SIMULATED.points[:, BODY]))
T, POSE = TAKE.t, pose_landmarks(TAKE)


def with_hands(recording):
    """Flat hands that face the screen, the fingertips a little nearer to it."""
    points = recording.points.copy()
    knuckles = [(0.04, 0.03), (0.03, 0.088), (0.01, 0.09), (-0.01, 0.085), (-0.028, 0.074)]
    shape = np.array([(0, 0, 0), *((x, y + 0.025 * n, -0.005 * n) for x, y in knuckles for n in range(4))])
    for side, sign in zip(SIDES, (1, -1), strict=True):
        points[:, HAND[side]] = points[:, HAND[side][:1]] + shape * (sign, 1, 1)
    return Recording(recording.t, points)


HANDED = with_hands(TAKE)
HANDS = {side: hand_landmarks(HANDED, side) for side in SIDES}


def wide(
    column, clock="time", times=T, landmarks=POSE, names=MEDIAPIPE_POSE, axes=("x", "y", "z", "visibility")
):
    header = [clock, *(column(n, name, axis) for n, name in enumerate(names) for axis in axes), "label"]
    return csv_text(header, ([t, *cells(frame), "idle"] for t, frame in zip(times, landmarks, strict=True)))


def long(header, row, landmarks=POSE):
    rows = (
        [*row(f, n), *cells(values)] for f, frame in enumerate(landmarks) for n, values in enumerate(frame)
    )
    return csv_text([*header, "x", "y", "z", "visibility"], rows)


LAYOUTS = {
    "nose_x, in milliseconds": wide(lambda n, name, axis: f"{name}_{axis}", "timestamp", T * 1000),
    "under our own t": wide(lambda n, name, axis: f"{name}.{axis}", "t"),
    "X_NOSE": wide(lambda n, name, axis: f"{axis}_{name}".upper()),
    "PoseLandmark.NOSE_x": wide(lambda n, name, axis: f"PoseLandmark.{name.upper()}_{axis}", "Time (s)"),
    "x1": wide(lambda n, name, axis: f"{axis[0]}{n + 1}"),
    "landmark_0_x": wide(lambda n, name, axis: f"landmark_{n}_{axis}"),
    "0_x": wide(lambda n, name, axis: f"{n}_{axis}"),
    "a row for each number": long(["frame", "time", "landmark_id"], lambda f, n: (f, T[f], n)),
    "a row for each name": long(["timestamp_ms", "landmark"], lambda f, n: (1000 * T[f], MEDIAPIPE_POSE[n])),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("landmarks")

    def read(text, mapping=""):
        (folder / "take.csv").write_bytes(text.encode())
        (folder / "take.mapping.toml").write_text(mapping)
        return read_recording(folder / "take.csv")

    return read


def assert_like(recording, expected, rows=BODY):
    """But for the origin, and the size of the person."""
    actual, wanted = (
        each.points[:, rows] - each.points[0, ROW["right_wrist"]] for each in (recording, expected)
    )
    scale = np.nansum(actual * wanted) / np.nansum(wanted**2)
    assert scale == pytest.approx(1, abs=0.1)
    assert_allclose(actual, scale * wanted, atol=1e-4)
    assert_allclose(recording.t, expected.t, atol=1e-6)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_pose_in_any_layout_is_the_same_movement(read, caplog, layout):
    assert_like(read(LAYOUTS[layout]), TAKE)
    assert "16:9 picture" in caplog.text


@pytest.mark.parametrize(
    "form", ["semicolons and decimal commas", "capitals", "spaces", "reordered", "everything"]
)
@pytest.mark.parametrize("layout", ["x1", "a row for each name"])
def test_a_table_from_a_spreadsheet_reads_as_the_clean_one(read, layout, form):
    assert_like(read(SAVED_AS[form](LAYOUTS[layout])), TAKE)


@pytest.mark.parametrize("picture", [(4, 3), (9, 16)])
def test_the_shape_of_the_picture_is_found_from_the_body(read, picture):
    assert_like(
        read(wide(lambda n, name, axis: f"{axis[0]}{n}", landmarks=pose_landmarks(TAKE, *picture))), TAKE
    )


def test_world_landmarks_keep_their_metres(read):
    world = TAKE.points[:, [ROW.get(name, 0) for name in MEDIAPIPE_POSE]] * (-1, -1, 1) + (0, 0.95, 0)
    points = read(wide(lambda n, name, axis: f"{name}_{axis}", landmarks=world, axes="xyz")).points
    assert_allclose(points, TAKE.points - (0, 0.95, 0), atol=1e-6)


def test_a_landmark_that_is_hardly_visible_is_missing(read):
    landmarks = POSE.copy()
    landmarks[7, MEDIAPIPE_POSE.index("left_wrist"), 3] = 0.2
    points = read(wide(lambda n, name, axis: f"{name}_{axis}", landmarks=landmarks)).points
    assert np.argwhere(np.isnan(points[:, BODY, 0])).tolist() == [[7, ROW["left_wrist"]]]


def test_frames_with_no_times_need_a_rate(read):
    text = wide(lambda n, name, axis: f"{name}_{axis}", "frame", range(len(T)))
    with pytest.raises(InputError, match=r"no column gives the time.*rate = 30, in take\.mapping\.toml"):
        read(text)
    assert_allclose(read(text, "rate = 25").t, np.arange(len(T)) / 25)


def test_holistics_hands_join_the_pose_at_the_wrists(read):
    names = [
        f"{part}_{n}"
        for part, count in (("pose", 33), ("left_hand", 21), ("right_hand", 21))
        for n in range(count)
    ]
    landmarks = np.concatenate([POSE[..., :3], *HANDS.values()], axis=1)
    text = wide(lambda n, name, axis: f"{axis}_{name}", landmarks=landmarks, names=names, axes="xyz")
    assert_like(read(text), HANDED, slice(None))


@pytest.mark.parametrize("a_row_for_each", ["hand", "landmark"])
def test_hands_go_to_the_side_that_their_rows_name(read, a_row_for_each):
    hands = [(t, side.title(), HANDS[side][f]) for f, t in enumerate(T) for side in SIDES[f < 9 :]]
    if a_row_for_each == "hand":
        header = ["time", "handedness", *(f"{name}_{axis}" for name in MEDIAPIPE_HAND for axis in "xyz")]
        text = csv_text(header, ([t, side, *cells(hand)] for t, side, hand in hands))
    else:
        rows = ([t, side, n, *cells(point)] for t, side, hand in hands for n, point in enumerate(hand))
        text = csv_text(["time", "hand", "landmark", "x", "y", "z"], rows)
    expected = np.full_like(HANDED.points, np.nan)
    for side, first in zip(SIDES, (9, 0), strict=True):
        hand = HANDED.points[first:, HAND[side]]
        expected[first:, HAND[side]] = hand - hand[:, :1] * (0, 0, 1)
    assert_like(read(text, "picture = [1280, 720]"), Recording(T, expected), slice(None))


def test_a_hand_with_no_side_is_the_right_and_that_is_said(read, caplog):
    text = wide(
        lambda n, name, axis: f"{axis}{n}", landmarks=HANDS["right"], names=MEDIAPIPE_HAND, axes="xyz"
    )
    assert np.flatnonzero(np.isfinite(read(text).points[0, :, 0])).tolist() == sorted(HAND["right"])
    assert "no side is the right" in caplog.text


def test_another_trackers_table_is_not_taken_for_a_picture(read, caplog):
    names = [
        "Head",
        *(
            f"{joint}{side}"
            for side in ("Left", "Right")
            for joint in ("Shoulder", "Elbow", "Wrist", "HandTip", "Thumb")
        ),
    ]
    text = wide(lambda n, name, axis: name + axis, landmarks=TAKE.points[:, BODY], names=names, axes="XYZ")
    assert_allclose(read(text).points, TAKE.points, atol=1e-6)
    assert not caplog.messages


def test_rows_in_order_of_landmark_are_refused(read):
    rows = ([t, n, *cells(POSE[f, n, :3])] for n in range(33) for f, t in enumerate(T))
    with pytest.raises(InputError, match="sort them by frame"):
        read(csv_text(["time", "landmark", "x", "y", "z"], rows))


def test_endless_landmarks_are_refused(read):
    with pytest.raises(InputError, match="limit of 2,000 landmarks"):
        read(csv_text(["time", "landmark", "x", "y"], ([0, n, 1, 2] for n in range(5000))))


@settings(max_examples=150)
@given(
    st.sampled_from(list(LAYOUTS)),
    st.integers(0, 4000),
    st.integers(0, 30),
    st.sampled_from([*',;."\n -x#', "", "nan", "1e999", "1e6", "left", "٣"]),
)
@pytest.mark.filterwarnings("error")
def test_a_damaged_table_gives_sound_frames_or_a_message(read, layout, at, length, replacement):
    text = LAYOUTS[layout][:9000]
    try:
        recording = read(text[:at] + replacement + text[at + length :])
    except InputError as error:
        assert "take.csv" in str(error)
    else:
        assert np.isfinite(recording.t).all()
        assert not np.isinf(recording.points).any()


def test_an_empty_row_is_a_lost_frame_only_where_rows_count_the_time(read):
    header = [f"{name}_{axis}" for name in MEDIAPIPE_POSE for axis in "xyzv"]
    rows = [cells(frame) for frame in POSE]
    rows[5] = [""] * len(header)
    counted = read(csv_text(header, rows), "rate = 30")
    assert np.flatnonzero(np.isnan(counted.points[:, ROW["head"], 0])).tolist() == [5]
    assert len(counted) == len(T)
    indexed = [
        [n, t, *row] if any(row) else ["", "", *row] for n, (t, row) in enumerate(zip(T, rows, strict=True))
    ]
    assert_allclose(read(csv_text(["", "time", *header], indexed)).t, np.delete(T, 5))
