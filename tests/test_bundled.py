"""The gestures in models/, on simulated people they were not trained on and on recordings of real ones."""

from dataclasses import replace

import numpy as np
import pytest

from gestured.evaluation.outcomes import judge
from gestured.evaluation.run import Player
from gestured.motion.body import POINTS, SIDES
from gestured.motion.labels_file import read_takes
from gestured.motion.recording import Recording
from gestured.simulation import BUNDLED, Person, Scene, Tracker, enact, perform
from gestured.simulation.everyday import idle, raise_arm
from gestured.simulation.geometry import direction

SWIPES = [name for name in BUNDLED if name.startswith("swipe")]
BARE = tuple(name for name in POINTS if name.endswith(("head", "shoulder", "wrist")))


@pytest.fixture(scope="module")
def player():
    return Player()


def play(player, takes):
    """Hits, misses and false alarms."""
    outcomes = [judge(take, list(player.play([take.recording])), BUNDLED, 0.5) for take in takes]
    return [
        [entry for o in outcomes for entry in getattr(o, kind)] for kind in ("hits", "misses", "false_alarms")
    ]


def exactly_once(player, takes):
    hits, misses, alarms = play(player, takes)
    return (len(hits) - len(alarms)) / (len(hits) + len(misses))


def staged(seed, name, theta=None, *, person=None, tracker=None, side=None):
    scene = Scene(seed, person or Person.random(seed), tracker)
    scene.actor.wait(1.5)
    enact(scene.actor, name, theta, side=side)
    scene.actor.wait(1.0)
    return scene.take()


def pointing_error_deg(hits):
    cosines = [direction(**hit.label.theta) @ direction(**hit.detection.theta) for hit in hits]
    return np.degrees(np.arccos(np.clip(cosines, -1, 1))).mean()


def test_the_bundle_is_the_six_gestures_and_only_the_poses_are_held(player):
    assert {name: model.holds for name, model in player.models.items()} == {
        n: n not in SWIPES for n in BUNDLED
    }


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("name", ["point", *SWIPES])
def test_either_arm_works_and_wind_up_and_return_seldom_fire(player, name, side):
    hits, _, alarms = play(player, [staged(seed, name, side=side) for seed in range(40)])
    assert len(hits) >= 35
    assert len(alarms) <= 5
    assert {hit.detection.arm for hit in hits} == {side}


@pytest.mark.parametrize(
    "person",
    [
        pytest.param(lambda seed: Person.random(seed, child=True), id="children"),
        pytest.param(lambda seed: Person.random(seed, seated=True), id="seated"),
        pytest.param(lambda seed: replace(Person.random(seed), turn_deg=30 * (-1) ** seed), id="turned"),
    ],
)
def test_it_works_for_all_sorts_of_people(player, person):
    assert (
        exactly_once(player, [perform(seed, 30, person=person(seed), everyday=0) for seed in range(20)])
        > 0.85
    )


@pytest.mark.parametrize(
    "tracker",
    [
        pytest.param(Tracker(rate_hz=15, jitter=0.2), id="15 Hz"),
        pytest.param(Tracker(rate_hz=120), id="120 Hz"),
        pytest.param(Tracker(points=BARE), id="no elbows or fingers"),
        pytest.param(Tracker(points=BARE, assumed_torso=True), id="wrists alone"),
        pytest.param(Tracker(dropout=0.02, glitch=0.01), id="lapses"),
    ],
)
def test_it_works_with_all_sorts_of_trackers(player, tracker):
    assert exactly_once(player, [perform(seed, 30, tracker=tracker, everyday=0) for seed in range(20)]) > 0.8


@pytest.mark.parametrize("azimuth_deg", [-50, 0, 50])
@pytest.mark.parametrize("elevation_deg", [-25, 0, 28])
def test_pointing_covers_the_screen(player, azimuth_deg, elevation_deg):
    theta = {"azimuth_deg": azimuth_deg, "elevation_deg": elevation_deg}
    hits, _, _ = play(player, [staged(seed, "point", theta) for seed in range(20)])
    assert len(hits) >= 15
    assert pointing_error_deg(hits) < 6


def test_size_is_read_to_a_centimetre_through_a_centimetre_of_noise(player):
    sizes = np.linspace(0.2, 0.95, 200)
    takes = [
        staged(
            seed,
            "size",
            {"size_m": size},
            person=Person.random(seed, child=False),
            tracker=Tracker(noise_m=0.01),
        )
        for seed, size in enumerate(sizes)
    ]
    hits, _, _ = play(player, takes)
    # Now and then it fires as the hands meet, before they part. That counts as a miss here.
    timely = [(label, found) for label, found in hits if found.t > (label.start + label.end) / 2]
    assert len(timely) >= 0.98 * len(takes)
    assert np.mean([abs(found.theta["size_m"] - label.theta["size_m"]) for label, found in timely]) < 0.01


def test_detections_come_within_150_ms_of_the_stroke(player):
    hits, _, _ = play(player, [perform(seed, 30) for seed in range(20)])
    for name in BUNDLED:
        assert np.median([d.t - label.end for label, d in hits if label.gesture == name]) < 0.15


def fired_by(player, activity):
    scenes = [Scene(seed, Person.random(seed)) for seed in range(100)]
    for scene in scenes:
        scene.actor.wait(1.0)
        activity(scene.actor)
        scene.actor.wait(1.0)
    return [alarm.detection for alarm in play(player, [scene.take() for scene in scenes])[2]]


def test_standing_about_fires_nothing(player):
    assert fired_by(player, idle) == []


def test_raising_and_dropping_an_arm_is_no_swipe_and_at_worst_a_point_above_the_screen(player):
    fired = fired_by(player, raise_arm)
    assert len(fired) <= 12
    assert all(found.gesture == "point" and found.theta["elevation_deg"] > 35 for found in fired)


def real(shared, name):
    return read_takes(shared / "data" / name / "labels.csv")


def with_last_pose_held(take):
    t, points = take.recording.t, take.recording.points
    later = t[-1] + np.arange(1, 16) / 30
    return replace(take, recording=Recording(np.r_[t, later], np.concatenate([points, points[[-1] * 15]])))


def test_real_people_point_and_are_understood(player, shared):
    takes = [with_last_pose_held(take) for take in real(shared, "vr_pointing")]
    hits, _, alarms = play(player, takes)
    assert len(hits) - len(alarms) >= 0.95 * len(takes)
    assert pointing_error_deg(hits) < 6


def test_real_swipes_before_a_webcam_are_found_among_other_gestures(player, shared):
    # One person's up and down are the arm rising and falling, which is no swipe.
    takes = [
        take
        for take in real(shared, "slideshow_webcam")
        if not (take.subject == "p05" and any(label.gesture == "swipe_up" for label in take.labels))
    ]
    hits, misses, alarms = play(player, takes)
    found = sum(hit.label.gesture in SWIPES for hit in hits)
    errors = sum(label.gesture in SWIPES for label in misses) + sum(
        a.detection.gesture in SWIPES for a in alarms
    )
    assert 2 * found / (2 * found + errors) >= 0.85


@pytest.mark.parametrize(("name", "allowed"), [("react_idle", 0), ("cad60", 3)])
def test_real_people_going_about_their_day_seldom_fire(player, shared, name, allowed):
    assert len(play(player, real(shared, name))[2]) <= allowed
