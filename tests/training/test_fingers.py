from dataclasses import replace

import numpy as np
import pytest

from gestured.motion.body import BODY_POINTS, HAND, POINTS, ROW
from gestured.motion.labels import Label, Take
from gestured.motion.recording import Recording
from gestured.simulation import Person, Scene, Tracker, enact, perform, show
from gestured.spotting.events import Hold
from gestured.training.examples import find_examples, gesture_names, prepared
from gestured.training.finger_use import with_finger_use
from gestured.training.train import train
from tests.performances import HEIGHTS, acted, events, named, paired, without

CAMERA = Tracker(fingers=True)
GAPS = [{"gap_m": gap} for gap in (0.02, 0.09, 0.05, 0.07, 0.03, 0.08, 0.04, 0.06)]


def shown(shapes, seed, person=None):
    """The right hand is raised in each shape in turn. Each label is the time for which it is kept."""
    scene, labels = Scene(seed, person or Person(), CAMERA), []
    for shape in shapes:
        scene.actor.wait(1.0)
        show(scene.actor, "right", shape)
        scene.actor.wait(1.5)
        labels.append(Label(shape, scene.actor.now - 1.6, scene.actor.now))
        scene.actor.rest()
    return replace(scene.take(), labels=tuple(labels))


def photographs(shape, count):
    """As a photograph is read: one frame of a hand, held for two seconds."""
    takes = []
    for seed in range(count):
        take = shown([shape], seed, Person.random(seed))
        frame = take.recording.between(take.labels[0].start + 0.7, np.inf)
        still = Recording(np.zeros(1), frame.points[:1]).held(0, 2)
        takes.append(Take(f"{shape}{seed}.jpg", still, (Label(shape, 0, 2),)))
    return takes


def swiped(shape, seed):
    scene = Scene(seed, tracker=CAMERA)
    for _ in range(6):
        scene.actor.wait(1.2)
        enact(scene.actor, "swipe_left", side="right", shape=shape)
    return named(scene.take(), f"{shape}_swipe")


def grabs(count, seed):
    """A hand that stays up, and closes now and then."""
    scene, labels = Scene(seed, tracker=CAMERA), []
    show(scene.actor, "right", "open")
    for _ in range(count):
        scene.actor.wait(1.5)
        scene.actor.shape("right", "fist", scene.actor.between(0.25, 0.4))
        labels.append(Label("grab", scene.actor.now, scene.actor.now + 0.4))
        scene.actor.wait(1.2)
        scene.actor.shape("right", "open", 0.6)
    scene.actor.wait(1.0)
    return replace(scene.take(), labels=tuple(labels))


def uses(*takes):
    found = with_finger_use(find_examples(prepared(takes), gesture_names(takes)))
    return {
        name: "shape" if e.shape else "fingers" if e.fingers else "arm" for name, (e, *_) in found.items()
    }


@pytest.mark.parametrize("name", ["point", "size", "swipe_left", "swipe_up", "swipe_down", "wave", "height"])
def test_a_gesture_of_the_arms_does_not_use_the_fingers_that_are_seen(name):
    assert uses(acted(name, HEIGHTS if name == "height" else 8, tracker=CAMERA)) == {name: "arm"}


def test_the_fingers_are_used_when_only_they_tell_two_gestures_apart():
    assert uses(swiped("victory", 0)) == {"victory_swipe": "arm"}
    assert uses(swiped("victory", 0), swiped("open", 1)) == {
        "victory_swipe": "fingers",
        "open_swipe": "fingers",
    }


def test_a_shape_is_a_shape_whether_its_label_has_the_hold_or_the_way_up():
    assert uses(shown(["horns"] * 4, 0)) == uses(acted("horns", 4, tracker=CAMERA)) == {"horns": "shape"}
    assert uses(shown(["open"] * 4, 0)) == {"open": "shape"}


def test_a_shape_taught_from_photographs_fires_once_for_a_stranger_and_for_no_other_shape():
    models, notes = train(photographs("horns", 10))
    assert notes[0].endswith("for the hand's shape")
    others = ["index", "victory", "three", "shaka", "open", "fist", "none"]
    for seed in (20, 21):
        pairing = paired(models, shown(["horns", *others, "horns"], seed, Person.random(seed)))
        assert (len(pairing.hits), pairing.false_alarms) == (2, [])
        assert all(detection.t < label.start + 0.7 for label, detection in pairing.hits)
    assert not events(models, perform(22, 200, tracker=CAMERA))
    assert not events(models, without(shown(["horns"], 23), *POINTS[len(BODY_POINTS) :]))


def test_a_movement_of_the_fingers_is_taught_from_a_hand_with_no_body():
    def hand_alone(take):
        return without(take, *(name for name in POINTS if ROW[name] not in HAND["right"]))

    taught = hand_alone(grabs(8, 0))
    assert uses(taught) == uses(grabs(8, 0)) == {"grab": "fingers"}
    pairing = paired(train([taught]).models, hand_alone(grabs(6, 1)))
    assert (len(pairing.hits), pairing.false_alarms) == (6, [])


def test_the_gap_between_thumb_and_finger_is_read_and_followed():
    models = train([acted("gap", GAPS, tracker=CAMERA, hold_s=1.2)]).models
    later = acted("gap", GAPS[::-1], seed=1, tracker=CAMERA, hold_s=1.2)
    pairing = paired(models, later)
    assert len(pairing.hits) >= 7 and not pairing.false_alarms
    assert np.mean([abs(label.theta["gap_m"] - found.theta["gap_m"]) for label, found in pairing.hits]) < 0.01

    scene = Scene(2, tracker=CAMERA)
    enact(scene.actor, "gap", {"gap_m": 0.03}, side="right", hold_s=1.2, then={"gap_m": 0.08}, rest=False)
    holds = events(models, scene.take(), Hold)
    assert (holds[0].theta["gap_m"], holds[-1].theta["gap_m"]) == pytest.approx((0.03, 0.08), abs=0.01)
