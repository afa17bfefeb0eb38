from dataclasses import replace

import pytest

from gestured.errors import InputError
from gestured.training.mirror import reflected_name, with_mirror_images
from tests.performances import acted, named


def thetas_in_a_mirror(take):
    (_, image), _ = with_mirror_images([take], [take.labels[0].gesture])
    return [label.theta for label in image.labels]


def with_parameter(take, name):
    """The azimuth under another name, and nothing else."""
    return replace(take, labels=tuple(replace(x, theta={name: x.theta["azimuth_deg"]}) for x in take.labels))


def pointing(*azimuths):
    return acted("point", [{"azimuth_deg": azimuth, "elevation_deg": 10} for azimuth in azimuths])


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("swipe_left", "swipe_right"),
        ("SwipeLeft", "SwipeRight"),
        ("swipeRight", "swipeLeft"),
        ("swiperight", "swipeleft"),
        ("SWIPELEFT", "SWIPERIGHT"),
        ("Right-hook", "Left-hook"),
        ("up_right", "up_left"),
        ("bright", "bright"),
        ("upright", "upright"),
    ],
)
def test_a_side_in_a_name_is_swapped_however_it_is_spelt(name, image):
    assert reflected_name(name) == image


@pytest.mark.parametrize("azimuths", [(-30, 0, 40, 20), (35, 10, 50, 20), (35, 35)])
def test_a_mirror_turns_azimuth_whatever_its_signs_but_not_elevation(azimuths):
    expected = [{"azimuth_deg": -azimuth, "elevation_deg": 10} for azimuth in azimuths]
    assert thetas_in_a_mirror(pointing(*azimuths)) == expected


def test_a_parameter_that_follows_the_hand_both_ways_is_turned_whatever_its_name():
    assert thetas_in_a_mirror(with_parameter(pointing(-30, 0, 40, 20), "pan"))[0] == {"pan": 30}


def test_one_that_may_be_a_direction_or_an_amount_is_refused():
    with pytest.raises(InputError, match="pan of point follows the hand sideways but is never negative"):
        thetas_in_a_mirror(with_parameter(pointing(5, 20, 40, 55), "pan"))


def test_a_mirror_image_that_moves_like_another_gesture_is_refused():
    takes = [named(acted("swipe_left", 4), "next"), named(acted("swipe_right", 4), "previous")]
    with pytest.raises(InputError, match="the mirror image of next moves like previous"):
        with_mirror_images(takes, ["next", "previous"])


def test_gestures_that_differ_in_more_than_their_side_are_mirrored():
    takes = [acted(name, 4) for name in ("swipe_left", "swipe_right", "swipe_up", "wave")]
    both, notes = with_mirror_images(takes, [take.labels[0].gesture for take in takes])
    assert [take.labels[0].gesture for take in both[4:]] == ["swipe_right", "swipe_left", "swipe_up", "wave"]
    assert notes == []
