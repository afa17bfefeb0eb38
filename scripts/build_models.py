"""Rebuild the bundled gestures in models/ from the simulator alone."""

import argparse
import math
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from gestured.bundled_files import BUNDLED_MODELS
from gestured.cli._progress import progress_bar
from gestured.model.file import save_models
from gestured.model.model import Model
from gestured.motion.body import ROW, SIDES
from gestured.motion.labels import Label, Take
from gestured.motion.recording import Recording
from gestured.simulation import BUNDLED, Person, Scene, Tracker, enact, perform
from gestured.training.settings import Settings
from gestured.training.thresholds import Tuning, tuned
from gestured.training.train import train

#: Tests and demos use small seeds, so they meet only strangers.
FIRST_SEED = 1_000_000
#: The poses have a range of θ to cover, and a swipe up's return must not pass for a swipe down.
ROUND = (*BUNDLED, *BUNDLED, *["point"] * 4, "size", "swipe_up")
STATES = 8
LEAST_WAVE_M = 0.03
SETTINGS = Settings(
    # The takes hold everyday movement and variety of their own, and trackers that lack each optional point.
    everyday_minutes=0,
    variation=0.5,
    input_noise=1.0,
    blinding=0,
    # They are enough for a longer training, and leave no doubt about the threshold.
    folds=2,
    hidden=28,
    steps=(14_000, 14_000),
    samples=250_000,
    miss_cost=3.0,
    threshold_range=0,
    # A plain readout carries over best to real people, who also vary less than the simulated public.
    emphases=((0.0, 32),),
    curves=(0,),
    penalties=(0.01,),
    coverage=0.9,
)
GESTURING_S, EVERYDAY_S = 60.0, 80.0
#: Training requires only the points that nearly every example has, so most people lack some of these.
UNSEEN_JOINTS = ((), ("thumb",), ("index", "thumb"), ("elbow", "thumb"), ("elbow", "index", "thumb"))

_SIGNS = dict.fromkeys(("thumb_up", "thumb_down", "victory", "pinch"), -8.0)
#: A sweeping hand is blurred and seen edge on, so its shape is less sure.
_SWEEPING = {"fist": -2.0, **dict.fromkeys(_SIGNS, -3.0)}
#: The logits that a hand's shape adds, where fingers are seen. They are set by what the shapes mean, since
#: the simulator cannot say how people hold their hands. An open hand speaks for nothing: a throw ends in one.
HINTS = {
    "point": {**_SIGNS, "index": 1.0, "open": -0.5, "fist": -1.0, "victory": -2.0},
    "size": {**_SIGNS, "fist": -3.0},
    "wave": {**_SIGNS, "fist": -4.0, "index": -4.0},
    **{name: _SWEEPING for name in BUNDLED if name.startswith("swipe")},
}
#: The logit at which a gesture fires, where it is not 0. Real talkers hold their hands apart more often than
#: simulated ones do. docs/accuracy.md says how the value was chosen.
THRESHOLDS = {"size": 1.5}


def with_threshold(name: str, model: Model) -> Model:
    """Training counted its hits and false alarms at the usual threshold, so those figures are dropped."""
    if name not in THRESHOLDS:
        return model
    figures = {key: x for key, x in model.cross_validation.items() if key.startswith(("examples", "error_"))}
    moved = tuned(model, Tuning(THRESHOLDS[name], model.variants[0].rearm_rows))
    return moved.model_copy(update={"cross_validation": figures})


def with_hints(name: str, model: Model) -> Model:
    """Two hands share a gesture's hints."""
    variants = []
    for variant in model.variants:
        sides = SIDES if variant.arm == "both" else (variant.arm,)
        hints = {f"{s}_wrist.{shape}": x / len(sides) for s in sides for shape, x in HINTS[name].items()}
        variants.append(variant.model_copy(update={"hints": hints}))
    return model.model_copy(update={"variants": tuple(variants)})


def takes_of(index: int) -> list[Take]:
    """One person before one tracker: a take with gestures, one without, and three of a single gesture."""
    seed = FIRST_SEED + 5 * index
    person, tracker = Person.random(seed), Tracker.random(seed)
    # A pose network always gives the elbows.
    unseen = UNSEEN_JOINTS[index % (3 if tracker.depth_guess else len(UNSEEN_JOINTS))]
    tracker = replace(tracker, points=tuple(name for name in tracker.points if not name.endswith(unseen)))
    gesturing, truth = (
        perform(seed, GESTURING_S, gestures=ROUND, person=person, tracker=each, everyday=0.15)
        for each in (tracker, Tracker(points=tracker.points, index_shift=tracker.index_shift, noise_m=0))
    )
    takes = [
        replace(gesturing, labels=tuple(label for label in gesturing.labels if shows(truth, label, tracker))),
        perform(seed + 1, EVERYDAY_S, gestures=(), person=person, tracker=tracker),
        arrival(seed + 2, person, tracker, "point"),
        arrival(seed + 3, person, tracker, BUNDLED[index % (len(BUNDLED) - 1)]),
        # A small size is the most like holding something, so it needs more examples.
        arrival(seed + 4, person, tracker, "size", size_m=float(np.interp(index % 7, (0, 6), (0.19, 0.4)))),
    ]
    takes = [replace(t, labels=tuple(as_seen(t, label, tracker) for label in t.labels)) for t in takes]
    # Single precision halves the memory.
    return [
        replace(take, recording=Recording(small.t, small.points.astype("f")), subject=str(index))
        for take in takes
        for small in [take.recording.compact()]
    ]


def shows(truth: Take, label: Label, tracker: Tracker) -> bool:
    """A small wave is lost in noise, or with no fingers. To such a tracker the hand is merely raised."""
    if label.gesture != "wave":
        return True
    x = truth.recording.between(label.start + 0.3, label.end).points[:, :, 0]
    wrists, tips = ([ROW[f"{side}_{joint}"] for side in SIDES] for joint in ("wrist", "index"))
    noise_m = math.hypot(tracker.noise_m, tracker.wander_m)
    hand_m = np.nan_to_num(x[:, tips] - x[:, wrists]).std(axis=0).max()
    wrist_m = x[:, wrists].std(axis=0).max()
    return bool(wrist_m > LEAST_WAVE_M + noise_m or hand_m > 2 * noise_m * (1 - tracker.hand_rigidity))


def arrival(seed: int, person: Person, tracker: Tracker, gesture: str, **theta: float) -> Take:
    """Someone who gestures the moment they are seen, before the recogniser knows how long their arms are."""
    scene = Scene(seed, person, tracker)
    scene.actor.wait(scene.actor.between(0.1, 0.6))
    enact(scene.actor, gesture, theta)
    return scene.take()


def as_seen(take: Take, label: Label, tracker: Tracker) -> Label:
    """θ is in the tracker's own axes and units: it is pitched with the sensor, and widened by perspective."""
    if label.gesture == "point":
        azimuth, elevation = label.theta["azimuth_deg"], label.theta["elevation_deg"]
        dip = tracker.tilt_deg * math.cos(math.radians(azimuth))
        return replace(label, theta={"azimuth_deg": azimuth, "elevation_deg": elevation - dip})
    if label.gesture != "size":
        return label
    held = take.recording.between(label.end + 0.05, label.end + 0.4).points
    gaps = np.linalg.norm(held[:, ROW["right_wrist"]] - held[:, ROW["left_wrist"]], axis=1)
    return replace(label, theta={"size_m": float(np.median(gaps))}) if np.isfinite(gaps).all() else label


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=BUNDLED_MODELS, help="folder whose models are replaced")
    parser.add_argument("--people", type=int, default=560, help="how many simulated people to train on")
    parser.add_argument("--only", nargs="+", choices=BUNDLED, default=BUNDLED, help="the gestures to rebuild")
    arguments = parser.parse_args()
    takes = [take for person in range(arguments.people) for take in takes_of(person)]
    with progress_bar("Training") as report:
        training = train(
            takes,
            gestures=arguments.only,
            kind="linear",
            states=STATES,
            mirror=True,
            settings=SETTINGS,
            report=report,
        )
    models = {name: with_threshold(name, with_hints(name, m)) for name, m in training.models.items()}
    save_models(models, arguments.out, overwrite=True)
    for note in training.notes:
        print(note, file=sys.stderr)
    for name, model in models.items():
        print(name, *(f"{figure}={value:.3g}" for figure, value in model.cross_validation.items()))


if __name__ == "__main__":
    main()
