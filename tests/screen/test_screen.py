import math
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.errors import InputError
from gestured.motion.directions import direction_deg
from gestured.motion.named_points import points_of
from gestured.screen.calibration_file import load_screen, save_screen
from gestured.screen.calibration_fit import fit_screen
from gestured.screen.geometry import Screen, Sighting
from gestured.screen.placing import place
from gestured.spotting.events import Detection, Hold, Progress

SAMPLE = Path(__file__).parents[1] / "samples" / "screen-v1.json"
SCREEN = Screen(centre_m=(0.1, 1.5, -1.5), width_m=1.6, height_m=0.9)
HERE, ASIDE, ELSEWHERE = (0.2, 1.4, 0.0), (0.8, 1.4, 0.0), (-0.5, 1.1, 0.3)
MARKS = [(0.5, 0.5), (0.15, 0.15), (0.85, 0.15), (0.85, 0.85), (0.15, 0.85)]
SD = {"azimuth_deg": 2.0, "elevation_deg": 1.0}


def sightings(origin, marks=MARKS, noise_deg=0.0, rng=None):
    noise = (rng or np.random.default_rng(0)).normal(0, noise_deg, (len(marks), 2))
    return [
        Sighting(*mark, origin, *(direction_deg(SCREEN.place(*mark) - origin) + error))
        for mark, error in zip(marks, noise, strict=True)
    ]


def miss(screen, origin, x=0.3, y=0.7):
    return math.dist(screen.locate(origin, *direction_deg(SCREEN.place(x, y) - origin)), (x, y))


def theta_at(x, y, origin=HERE):
    return dict(zip(SD, direction_deg(SCREEN.place(x, y) - origin), strict=True))


def follow(events, points=None):
    return [place(SCREEN, event, points_of(points or {"right_shoulder": HERE})) for event in events]


def test_pointing_right_and_up_lands_right_of_and_above_the_centre():
    x, y = SCREEN.locate((0.1, 1.5, 0.0), 20, 0)[0], SCREEN.locate((0.1, 1.5, 0.0), 0, 10)[1]
    assert x == pytest.approx(0.5 + 1.5 * math.tan(math.radians(20)) / 1.6)
    assert y == pytest.approx(0.5 - 1.5 * math.tan(math.radians(10)) / 0.9)


@given(st.floats(0, 1), st.floats(0, 1), st.floats(-30, 30), st.floats(-30, 30))
def test_a_ray_aimed_at_a_place_on_a_turned_screen_lands_there(x, y, yaw_deg, tilt_deg):
    screen = SCREEN.model_copy(update={"yaw_deg": yaw_deg, "tilt_deg": tilt_deg})
    screen = Screen.model_validate(screen.model_dump())
    assert screen.locate(ASIDE, *direction_deg(screen.place(x, y) - ASIDE)) == pytest.approx((x, y), abs=1e-9)


@pytest.mark.parametrize("origin, azimuth_deg", [(HERE, 90), (HERE, 170), ((0, 1, -2), 0)])
def test_a_ray_that_does_not_come_at_the_face_has_no_place(origin, azimuth_deg):
    assert SCREEN.locate(origin, azimuth_deg, 0) is None


def test_a_calibration_from_one_place_holds_for_a_shorter_person_elsewhere():
    fit = fit_screen(sightings(HERE), 1.6, 0.9)
    assert miss(fit.screen, ELSEWHERE) < 0.002
    assert fit.distance_m == pytest.approx(1.5, abs=0.02)


def test_a_second_standing_place_corrects_a_wrongly_stated_size():
    one = fit_screen(sightings(HERE), 1.2, 0.68)
    two = fit_screen(sightings(HERE) + sightings(ASIDE, MARKS[2:]), 1.2, 0.68)
    assert miss(one.screen, ELSEWHERE) > 0.1
    assert miss(two.screen, ELSEWHERE) < 0.03


def test_shaky_pointing_calibrates_to_a_twentieth_of_the_screen():
    rng = np.random.default_rng(1)
    fits = [
        fit_screen(sightings(HERE, MARKS, 2.0, rng) + sightings(ASIDE, MARKS[2:], 2.0, rng), 1.6, 0.9)
        for _ in range(15)
    ]
    assert np.median([miss(fit.screen, ELSEWHERE) for fit in fits]) < 0.05


def test_one_fumbled_mark_does_not_bend_the_rest():
    seen = sightings(HERE) + sightings(ASIDE, MARKS[2:])
    seen[1] = seen[1]._replace(azimuth_deg=seen[1].azimuth_deg + 25)
    assert miss(fit_screen(seen, 1.6, 0.9).screen, HERE) < 0.03


@pytest.mark.parametrize(
    "spoil",
    [
        lambda seen: seen[:3],
        lambda seen: [s._replace(azimuth_deg=0.0, elevation_deg=0.0) for s in seen],
        lambda seen: [s._replace(azimuth_deg=-s.azimuth_deg) for s in seen],
    ],
    ids=["too few", "never moved", "mirrored"],
)
def test_points_that_do_not_follow_the_marks_are_refused(spoil):
    with pytest.raises(InputError, match="marks"):
        fit_screen(spoil(sightings(HERE)), 1.6, 0.9)


def test_the_position_allows_for_where_the_pointing_shoulder_is():
    event = Detection(1, 1, "left", "point", theta_at(0.2, 0.6, ASIDE), 0.0, SD, 1.0, 0.0, 0.0)
    for points in ({"left_shoulder": ASIDE, "right_shoulder": HERE}, {"left_wrist": ASIDE}):
        assert astuple(follow([event], points)[0])[:2] == pytest.approx((0.2, 0.6))
    assert follow([event], {"left_shoulder": (320, 240)}) == [None]


def test_uncertainty_is_carried_onto_the_screen():
    (at,) = follow([Hold(1, 1, "right", "point", theta_at(0.55, 0.6), 0.0, SD, False)])
    assert at.sd_x == pytest.approx(1.5 * math.radians(2) / 1.6, rel=0.01)
    assert at.sd_y == pytest.approx(1.5 * math.radians(1) / 0.9, rel=0.01)


def test_only_a_gesture_with_a_direction_gets_a_position():
    size = Hold(1, 1, "both", "size", {"size_m": 0.4}, 0.0, {"size_m": 0.01}, False)
    nothing, under_way = follow([size, Progress(2, 1, "right", "point", theta_at(0.4, 0.4), 0.0, 0.5, False)])
    assert nothing is None
    assert astuple(under_way) == pytest.approx((0.4, 0.4, 0, 0, 0, False))


def test_a_calibration_is_stored_and_not_replaced_unasked(tmp_path):
    path = tmp_path / "screen.json"
    assert load_screen(path) is None
    save_screen(path, SCREEN)
    with pytest.raises(InputError, match="already exists"):
        save_screen(path, load_screen(SAMPLE))
    assert load_screen(path).model_dump() == SCREEN.model_dump()


def test_the_sample_opens_also_as_windows_saves_it(tmp_path):
    (tmp_path / "screen.json").write_text(SAMPLE.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_screen(SAMPLE).width_m == load_screen(tmp_path / "screen.json").width_m == 1.21


@pytest.mark.parametrize(
    "content, message",
    [
        (b'{"format": 2, "screens": []}', "upgrade"),
        (SAMPLE.read_bytes().replace(b"1.21", b"0"), "width_m"),
        (SAMPLE.read_bytes().replace(b"1.21", b"NaN"), "width_m"),
        (SAMPLE.read_bytes()[:40], "JSON"),
        (b"[" * 50_000, "JSON"),
        (b"\xff\xfe", "utf-8"),
        (b" " * 100_000, "larger"),
    ],
    ids=["newer", "flat", "nan", "cut off", "nested", "binary", "huge"],
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, content, message):
    (tmp_path / "screen.json").write_bytes(content)
    with pytest.raises(InputError, match=f"screen.json.*{message}"):
        load_screen(tmp_path / "screen.json")
