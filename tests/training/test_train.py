from dataclasses import replace

import numpy as np
import pytest

from gestured.errors import InputError
from gestured.model.file import load_models, save_models
from gestured.motion.body import POINTS
from gestured.motion.labels import Label, Take
from gestured.motion.recording import Recording
from gestured.simulation import Person, perform
from gestured.spotting.events import Hold
from gestured.training.everyday import everyday_movement
from gestured.training.settings import Settings
from gestured.training.train import train
from tests.performances import HEIGHTS, acted, events, named, paired, without


def relabelled(take, change):
    return replace(take, labels=tuple(map(change, take.labels)))


def changed(take, change):
    return replace(take, recording=Recording(take.recording.t, change(take.recording.points)))


def errors(pairing, name="height_m"):
    return [abs(label.theta[name] - detection.theta[name]) for label, detection in pairing.hits]


@pytest.fixture(scope="module")
def heights():
    return acted("height", HEIGHTS)


@pytest.fixture(scope="module")
def taught(heights):
    return train([heights])


def test_a_taught_gesture_is_found_with_its_theta_and_held(taught):
    later = acted("height", HEIGHTS[::-1], seed=1)
    pairing = paired(taught.models, later)
    assert len(pairing.hits) >= 7
    assert not pairing.false_alarms
    assert np.mean(errors(pairing)) < 0.03
    assert events(taught.models, later, Hold)


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_pose_that_tells_theta_well_is_held_however_exact_the_stroke(seed):
    assert train([acted("height", HEIGHTS, seed=seed)]).models["height"].holds


def test_training_says_what_it_chose_and_how_well_it_does(taught):
    assert taught.notes[0].startswith("height (right arm, 8 examples): linear with ")
    assert taught.models["height"].cross_validation["error_height_m"] < 0.04


def test_training_is_repeatable(heights, taught):
    assert train([heights]).models["height"].model_dump() == taught.models["height"].model_dump()


def test_a_gesture_added_later_leaves_the_bundled_ones_alone(taught):
    take, bundled = perform(1, 200, person=Person()), load_models()
    before, after = paired(bundled, take), paired(bundled | taught.models, take)
    assert len(before.hits) > 30
    assert len(after.hits) == len(before.hits)
    assert sum(alarm.gesture in bundled for alarm in after.false_alarms) <= len(before.false_alarms)


def test_one_example_with_no_background_is_enough():
    models = train([acted("height", HEIGHTS[3:4])]).models
    assert len(paired(models, acted("height", HEIGHTS[3:4] * 6, seed=1)).hits) == 6
    assert len(events(models, perform(2, 300, gestures=(), person=Person()))) <= 2


@pytest.mark.parametrize("kind", ["neural", "categorical"])
def test_each_kind_is_saved_and_runs(tmp_path, kind):
    name, thetas = ("height", HEIGHTS) if kind == "neural" else ("swipe_up", 8)
    save_models(train([acted(name, thetas)], kind=kind, states=5).models, tmp_path)
    models = load_models(tmp_path)
    assert (models[name].kind, models[name].states) == (kind, 5)
    assert len(paired(models, acted(name, thetas, seed=1)).hits) >= 6


def test_a_label_for_the_whole_take_is_trimmed_and_cut_at_the_pose():
    takes = [acted("height", [theta], seed=seed) for seed, theta in enumerate(HEIGHTS)]
    whole = [relabelled(t, lambda label, t=t: replace(label, start=0, end=t.recording.t[-1])) for t in takes]
    hits = paired(train(whole).models, acted("height", HEIGHTS, seed=9)).hits
    assert len(hits) >= 7
    assert np.median([detection.t - label.end for label, detection in hits]) < 0.5


def test_takes_that_stop_with_the_stroke_are_enough():
    takes = [acted("swipe_left", 1, seed=seed) for seed in range(20)]
    cut = [replace(take, recording=take.recording.between(0, take.labels[0].end)) for take in takes]
    assert len(paired(train(cut).models, acted("swipe_left", 48, seed=99)).hits) >= 40


def test_labels_that_mark_only_the_moment_are_enough():
    def instants(take):
        return relabelled(take, lambda label: replace(label, start=label.end))

    hits = paired(
        train([instants(acted("swipe_left", 20))]).models, instants(acted("swipe_left", 48, seed=1))
    ).hits
    assert len(hits) >= 42
    assert np.median([abs(detection.t - label.end) for label, detection in hits]) < 0.15


def test_one_wrist_in_pixels_is_enough():
    def pixels(take):
        wrist = without(take, *(point for point in POINTS if point != "right_wrist"))
        return changed(wrist, lambda points: points * (500, -500, np.nan) + 300)

    models = train([pixels(acted("swipe_left", 20))]).models
    assert models["swipe_left"].features == ("right_wrist.vx", "right_wrist.vy")
    assert len(paired(models, pixels(acted("swipe_left", 48, seed=1))).hits) >= 40


def test_a_constant_coordinate_and_a_constant_theta_give_a_sound_model():
    take = changed(acted("height", [HEIGHTS[1]] * 4), lambda points: points * (1, 1, 0))
    models, notes = train([take])
    assert "height_m is 0.65 in every example" in "".join(notes)
    assert errors(paired(models, take)) == pytest.approx([0] * 4, abs=1e-6)


def test_mirroring_teaches_the_other_arm(heights, taught):
    left = acted("height", HEIGHTS, seed=1, side="left")
    assert not events(taught.models, left)
    pairing = paired(train([heights], mirror=True).models, left)
    assert [detection.arm for _, detection in pairing.hits].count("left") >= 7


def test_mirrored_swipes_fire_the_right_way_however_their_names_are_spelt():
    takes = [named(acted("swipe_left", 8), "SwipeLeft"), named(acted("swipe_right", 8, seed=1), "SwipeRight")]
    found = events(train(takes, mirror=True).models, acted("swipe_left", 6, seed=2, side="left"))
    assert {(detection.gesture, detection.arm) for detection in found} == {("SwipeLeft", "left")}


def test_more_everyday_movement_is_simulated_beside_many_examples_up_to_a_limit(heights, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "gestured.training.train.everyday_movement",
        lambda minutes, *rest: asked.append(minutes) or everyday_movement(minutes, *rest),
    )
    for balanced in (80, 4, 1):
        train([heights], settings=Settings(everyday_minutes=1, everyday_examples=balanced))
    assert asked == [1, 2, 6]


def test_a_name_changes_nothing():
    takes = [acted("swipe_left", 5), acted("swipe_right", 5, seed=1)]
    usual, renamed = train(takes).models, train([named(takes[0], "next"), named(takes[1], "back")]).models
    assert usual["swipe_left"].model_dump() == renamed["next"].model_dump()
    assert usual["swipe_right"].model_dump() == renamed["back"].model_dump()


def test_the_order_of_labels_that_mix_moments_and_spans_changes_nothing():
    spans = acted("swipe_left", 4)
    moments = relabelled(acted("swipe_left", 4, seed=1), lambda label: replace(label, start=label.end))
    backwards = [replace(take, labels=take.labels[::-1]) for take in (moments, spans)]
    first, second = (
        train(takes).models["swipe_left"].model_dump() for takes in ([spans, moments], backwards)
    )
    assert first == second


def test_a_gesture_of_nearly_the_longest_length_trains_and_fires():
    def slowly(seed):
        take = acted("swipe_left", 1, seed=seed)
        (label,), recording = take.labels, take.recording
        knots = np.array([0, label.start, label.end, recording.t[-1]])
        slowed = knots + np.array([0, 0, 1, 1]) * (12.5 - (label.end - label.start))
        t = np.arange(0, slowed[-1], 1 / 30)
        paths = recording.points.reshape(len(recording), -1).T
        points = np.array([np.interp(np.interp(t, slowed, knots), recording.t, path) for path in paths]).T
        whole = replace(label, start=slowed[1], end=slowed[2], evident=slowed[2])
        return Take("slow", Recording(t, points.reshape(len(t), -1, 3)), (whole,))

    assert len(paired(train([slowly(0), slowly(1)]).models, slowly(0)).hits) == 1


def test_a_pose_that_the_takes_hold_must_be_held(taught):
    assert not events(taught.models, acted("height", HEIGHTS, seed=1, hold_s=-0.1))


def test_a_theta_well_outside_the_trained_range_is_not_the_gesture():
    models = train([acted("size", [{"size_m": size} for size in np.linspace(0.3, 0.5, 10)])]).models
    assert len(events(models, acted("size", [{"size_m": 0.4}] * 4, seed=1))) == 4
    assert not events(models, acted("size", [{"size_m": 0.65}, {"size_m": 0.9}, {"size_m": 0.15}], seed=1))


def test_the_figures_say_how_much_other_movement_they_rest_on(heights, taught):
    figures = taught.models["height"].cross_validation
    labelled_s = sum(label.end - label.start for label in heights.labels)
    assert figures["other_minutes"] == pytest.approx((heights.recording.t[-1] - labelled_s) / 60, abs=0.02)
    assert (figures["recall"], figures["false_alarms"]) == (1, 0)


def test_takes_that_look_wrong_are_named():
    good, other = acted("swipe_left", 14), acted("swipe_up", 1, seed=2)
    untracked = replace(without(acted("swipe_left", 1, seed=1), "right_wrist"), name="untracked.csv")
    short = relabelled(acted("swipe_left", 1, seed=3), lambda label: replace(label, start=label.end - 0.04))
    wrong = relabelled(other, lambda label: replace(label, gesture="swipe_left"))
    takes = [good, untracked, replace(short, name="short.csv"), replace(wrong, name="wrong.csv")]
    notes = train(takes).notes
    for name, cause in [("untracked", "not tracked"), ("short", "far too short"), ("wrong", "mislabelled")]:
        assert any(f"{name}.csv" in note and cause in note for note in notes), notes


@pytest.mark.parametrize("examples", [3, 10])
def test_only_gestures_that_look_alike_are_called_confusable(examples):
    twin = relabelled(acted("swipe_left", examples, seed=1), lambda label: replace(label, gesture="next"))
    notes = train([acted("swipe_left", examples), twin, acted("swipe_up", examples, seed=2)]).notes
    warnings = [note for note in notes if "confusable" in note]
    assert warnings
    assert not any("swipe_up" in warning for warning in warnings)


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (lambda take: replace(take, labels=()), {}, "nothing to train"),
        (lambda take: take, {"gestures": ["wave"]}, "no label is called 'wave'; the labels have height"),
        (lambda take: take, {"kind": "deep"}, "no kind of model called 'deep'"),
        (lambda take: take, {"kind": "categorical"}, "has parameters"),
        (lambda take: take, {"states": 31}, "1 to 30 states"),
        (without, {}, "nobody is tracked"),
        (lambda take: changed(take, lambda points: 0 * points + 1), {}, "nothing moves"),
        (lambda take: replace(take, labels=(Label("../x", 1, 2),)), {}, "cannot be a name"),
        (lambda take: replace(take, labels=(Label("x", 900, 901),)), {}, "outside the recording"),
        (lambda take: replace(take, labels=(Label("x", 0, 900),)), {}, "the limit is 13 s"),
        (lambda take: replace(take, labels=(*take.labels, Label("height", 1, 2))), {}, "height_m is empty"),
        (lambda take: replace(take, labels=(Label("x", 1, 2, {"p": 1e30}),)), {}, "p is 1e.30, over the"),
        (lambda take: replace(take, recording=take.recording.between(-2, -1)), {}, "is empty"),
    ],
)
def test_what_cannot_be_trained_is_explained(heights, spoil, options, cause):
    with pytest.raises(InputError, match=cause):
        train([spoil(heights)], **options)


def test_a_gesture_that_repeats_itself_fires_once():
    def knocking(seed):
        """A wrist that beats four times, labelled on a random one of its first two beats."""
        rng, t = np.random.default_rng(seed), np.arange(0, 100, 1 / 30)
        points = np.full((len(t), len(POINTS), 3), np.nan)
        points[:, POINTS.index("right_wrist")] = rng.normal(0, 0.002, (len(t), 3))
        points[:, POINTS.index("right_wrist"), 1] += (
            0.2 * np.sin(np.pi * (t % 10 - 3).clip(0, 3.2) / 0.8) ** 2
        )
        moments = np.arange(10) * 10 + 3.8 + 0.8 * rng.integers(0, 2, 10)
        return Take("knocks", Recording(t, points), tuple(Label("knock", at, at) for at in moments))

    detections = events(train([knocking(0), knocking(1)]).models, knocking(2))
    assert [int(detection.t // 10) for detection in detections] == list(range(10))
