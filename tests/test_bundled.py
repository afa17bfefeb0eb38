"""The gestures in models/, on simulated people they were not trained on and on recordings of real ones."""

from dataclasses import replace

import numpy as np
import pytest

from gestured.evaluation.outcomes import judge
from gestured.evaluation.run import Player
from gestured.motion.body import BODY_POINTS, ROW, SIDES
from gestured.motion.directions import direction_deg
from gestured.motion.labels_file import read_takes
from gestured.motion.recording import Recording
from gestured.motion.recording_file import read_recording
from gestured.simulation import BUNDLED, Person, Scene, Tracker, enact, perform
from gestured.simulation.everyday import clap, idle, raise_arm
from gestured.simulation.geometry import direction
from tests.performances import in_passing

SWIPES = [name for name in BUNDLED if name.startswith("swipe")]
POSES = ("point", "size")
BARE = tuple(name for name in BODY_POINTS if name.endswith(("head", "shoulder", "wrist")))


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


def test_the_bundle_is_the_seven_gestures_and_only_the_poses_are_held(player):
    assert {name: model.holds for name, model in player.models.items()} == {n: n in POSES for n in BUNDLED}


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("name", ["point", "wave", *SWIPES])
def test_either_arm_works_and_wind_up_and_return_seldom_fire(player, name, side):
    hits, _, alarms = play(player, [staged(seed, name, side=side) for seed in range(40)])
    assert len(hits) >= 36
    assert len(alarms) <= 4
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
    # Many people wave only the hand, which a tracker with no fingers cannot see.
    gestures = [name for name in BUNDLED if name != "wave" or "right_index" in tracker.points]
    takes = [perform(seed, 30, gestures=gestures, tracker=tracker, everyday=0) for seed in range(60)]
    assert exactly_once(player, takes) > 0.8


@pytest.mark.parametrize("azimuth_deg", [-50, 0, 50])
@pytest.mark.parametrize("elevation_deg", [-25, 0, 28])
def test_pointing_covers_the_screen(player, azimuth_deg, elevation_deg):
    theta = {"azimuth_deg": azimuth_deg, "elevation_deg": elevation_deg}
    hits, _, _ = play(player, [staged(seed, "point", theta) for seed in range(20)])
    assert len(hits) >= 17
    assert pointing_error_deg(hits) < 6


def test_size_is_read_to_a_centimetre_through_a_centimetre_of_noise(player):
    sizes = np.linspace(0.2, 0.95, 600)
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
    assert len(hits) >= 0.98 * len(takes)
    assert np.mean([abs(found.theta["size_m"] - label.theta["size_m"]) for label, found in hits]) < 0.01


def test_swipes_come_within_150_ms_and_poses_within_half_a_second(player):
    hits, _, _ = play(player, [perform(seed, 30) for seed in range(20)])
    for name in BUNDLED:
        delays_s = [d.t - label.end for label, d in hits if label.gesture == name]
        assert np.percentile(delays_s, 75) < (0.5 if name in POSES else 0.15)


@pytest.mark.parametrize("name", POSES)
def test_a_pose_that_is_reached_and_left_at_once_does_not_fire(player, name):
    _, _, alarms = play(player, [in_passing(name, seed) for seed in range(30)])
    assert name not in {alarm.detection.gesture for alarm in alarms}


def test_theta_sd_widens_with_no_fingertip_with_noise_and_with_guessed_depth(player):
    def sd(**tracker):
        takes = [staged(seed, "point", tracker=Tracker(**tracker)) for seed in range(10)]
        return np.mean([hit.detection.theta_sd["azimuth_deg"] for hit in play(player, takes)[0]])

    no_fingers = tuple(name for name in BODY_POINTS if not name.endswith(("index", "thumb")))
    assert min(sd(points=no_fingers), sd(noise_m=0.025), sd(depth_guess=0.8, depth_noise=4)) > 1.1 * sd()


def shaped(seed, name, shape):
    scene = Scene(seed, Person.random(seed), Tracker(fingers=True))
    scene.actor.wait(1.5)
    enact(scene.actor, name, shape=shape)
    scene.actor.wait(1.0)
    return scene.take()


@pytest.mark.parametrize(
    ("name", "right", "wrong"), [("point", "index", "thumb_up"), ("wave", "open", "victory")]
)
def test_where_fingers_are_seen_another_sign_is_not_the_gesture(player, name, right, wrong):
    meant, not_meant = (
        play(player, [shaped(seed, name, s) for seed in range(20)])[0] for s in (right, wrong)
    )
    assert len(meant) >= 18
    assert len(not_meant) <= len(meant) / 2


def doing(activity, people=100):
    scenes = [Scene(seed, Person.random(seed)) for seed in range(people)]
    for scene in scenes:
        scene.actor.wait(1.0)
        activity(scene.actor)
        scene.actor.wait(1.0)
    return [scene.take() for scene in scenes]


def fired_in(player, takes):
    return [alarm.detection for alarm in play(player, takes)[2]]


def test_standing_about_fires_nothing(player):
    assert fired_in(player, doing(idle)) == []


def highest_arm_deg(take):
    points = take.recording.points
    arms = np.concatenate([points[:, ROW[f"{s}_wrist"]] - points[:, ROW[f"{s}_shoulder"]] for s in SIDES])
    return direction_deg(arms[arms[:, 1].argmax()])[1]


def test_raising_and_dropping_an_arm_seldom_fires(player):
    # A straight arm that is held at about 60° or less is a point, as the manual says.
    takes = [take for take in doing(raise_arm, people=600) if not 50 < highest_arm_deg(take) < 65]
    assert len(takes) > 300
    assert len(fired_in(player, takes)) <= 0.05 * len(takes)


def test_claps_seldom_fire(player):
    assert len(fired_in(player, doing(clap))) <= 5


def real(shared, name):
    return read_takes(shared / "data" / name / "labels.csv")


def with_last_pose_held(take):
    t, points = take.recording.t, take.recording.points
    later = t[-1] + np.arange(1, 16) / 30
    return replace(take, recording=Recording(np.r_[t, later], np.concatenate([points, points[[-1] * 15]])))


def test_real_people_point_and_are_understood(player, shared):
    takes = [with_last_pose_held(take) for take in real(shared, "vr_pointing")]
    hits, _, alarms = play(player, takes)
    assert len(hits) - len(alarms) >= 0.97 * len(takes)
    assert pointing_error_deg(hits) < 6


@pytest.mark.parametrize(
    "name", ["fingertip_frozen", "fingertip_zero", "one_spike", "elbows_zero", "noise_3cm"]
)
def test_a_rough_recording_gives_the_point_of_the_clean_one(player, shared, name):
    (clean,), (rough,) = (
        list(player.play([read_recording(shared / f"faults/point_{n}.csv")])) for n in ("clean", name)
    )
    assert rough.theta == pytest.approx(clean.theta, abs=6)
    if name.startswith("fingertip"):
        assert rough.theta_sd["azimuth_deg"] > clean.theta_sd["azimuth_deg"]


def test_dropping_the_first_frames_of_a_25_hz_recording_changes_no_detection(player, shared):
    whole = read_recording(shared / "data/slideshow_webcam/p03_21_M2.csv")
    found = [
        [(d.gesture, d.t) for d in player.play([Recording(whole.t[dropped:], whole.points[dropped:])])]
        for dropped in range(5)
    ]
    assert found[0]
    assert found == [found[0]] * 5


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
