from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gestured.jit import realtime_kernel
from gestured.motion.body import HAND, HAND_JOINTS, ROW, SIDES
from gestured.motion.shapes import SHAPES, WORK, shape_probabilities
from gestured.spotting.events import Shape
from tests.hands import showing

PEOPLE = range(20)
VARIANTS = {"flat": "open", "ok": "pinch", "tight_pinch": "pinch"}
OTHERS = dict.fromkeys(("horns", "three", "shaka", "cup", "claw"), "none")


@realtime_kernel
def _probabilities(points, side, work, out):
    return shape_probabilities(points, side, work, out)


def probabilities(points, side="right"):
    out = np.empty(len(SHAPES))
    return out if _probabilities(np.array(points), SIDES.index(side), np.empty(WORK), out) else None


def likeliest(points, side="right"):
    return SHAPES[probabilities(points, side).argmax()]


def without(points, *joints):
    points = points.copy()
    points[[ROW[f"right_{joint}"] for joint in joints]] = np.nan
    return points


def test_the_shapes_are_those_of_the_event():
    assert get_args(Shape) == SHAPES


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(("grip", "shape"), ({name: name for name in SHAPES} | VARIANTS | OTHERS).items())
def test_people_are_read_with_either_hand(grip, shape, side):
    assert {likeliest(showing(grip, seed, side), side) for seed in PEOPLE} == {shape}


@given(st.sampled_from(["fist", "index", "victory", "open", "ok"]), st.integers(0, 2**32))
def test_a_shape_holds_at_any_turn_in_any_unit(grip, seed):
    rng = np.random.default_rng(seed)
    moved = Rotation.random(random_state=rng).apply(showing(grip).copy()) * 10 ** rng.uniform(-3, 3)
    assert likeliest(moved + rng.normal(0, 5, 3)) == VARIANTS.get(grip, grip)


def test_a_thumb_is_up_or_down_only_when_it_points_that_way():
    points = showing("thumb_up").copy()
    rolls = [Rotation.from_euler("z", roll_deg, degrees=True) for roll_deg in (0, 90, 180, 270)]
    assert [likeliest(roll.apply(points)) for roll in rolls] == ["thumb_up", "none", "thumb_down", "none"]


def test_a_flat_hand_that_hangs_is_relaxed():
    assert likeliest(showing("flat") * (-1, -1, 1)) == "none"


@pytest.mark.parametrize("shape", ["open", "fist", "index", "victory", "thumb_up", "thumb_down"])
def test_pixels_with_no_depth_are_enough(shape):
    assert {likeliest(showing(shape, seed) * (400, 400, np.nan)) for seed in PEOPLE} == {shape}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_palms_centre_may_stand_for_the_wrist(shape):
    points = without(showing(shape), "thumb1")
    points[ROW["right_wrist"]] = (points[ROW["right_wrist"]] + points[ROW["right_middle1"]]) / 2
    assert likeliest(points) == shape


@pytest.mark.parametrize("shape", SHAPES)
def test_any_one_inner_joint_may_be_missing(shape):
    inner = [joint for joint in HAND_JOINTS if joint[-1] in "123"]
    assert {likeliest(without(showing(shape), joint)) for joint in inner} == {shape}


@pytest.mark.parametrize("lacking", [("wrist",), ("ring", "ring2", "ring3"), HAND_JOINTS[9:]])
def test_too_little_of_a_hand_gives_no_guess(lacking):
    assert probabilities(without(showing("open"), *lacking)) is None


@given(st.integers(0, 2**32), st.sampled_from([0.0, 1e-200, 1.0, 1e200, np.inf]))
def test_any_numbers_give_probabilities_or_no_guess(seed, scale):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=showing("open").shape) * scale
    points[rng.choice(HAND["right"], rng.integers(6))] = np.nan
    found = probabilities(points)
    assert found is None or (found.min() >= 0 and found.sum() == pytest.approx(1))
    assert found is None or scale == 1
