"""Strangers' pointing, from motion capture, through the daemon to a plain pyzmq subscriber."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from gestured.evaluation.pairing import pair
from gestured.evaluation.theta_error import angles_deg
from gestured.model.file import save_models
from gestured.motion.labels_file import read_takes
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from gestured.training.train import train
from tests.service.harness import gestured
from tests.service.test_daemon import FLAT_OUT, essentials

STRANGERS = ("p07", "p08", "p09")
ANGLES = ("azimuth_deg", "elevation_deg")


def joined(takes):
    """One recording and its labels. Takes stop with the arm out, so each last pose is held for 0.5 s."""
    times, points, labels, offset_s = [], [], [], 0.0
    for take in takes:
        t, held_s = take.recording.t + offset_s, np.arange(1, 16) / 30
        times += [t, t[-1] + held_s]
        points += [take.recording.points, np.repeat(take.recording.points[-1:], len(held_s), axis=0)]
        labels += [
            replace(label, start=label.start + offset_s, end=label.end + offset_s) for label in take.labels
        ]
        offset_s = t[-1] + 3
    return Recording(np.concatenate(times), np.concatenate(points)), labels


def test_95_percent_arrive_exactly_once_within_6_degrees(shared, start, scratch):
    pointing, idle = (
        read_takes(shared / "data" / name / "labels.csv") for name in ("vr_pointing", "react_idle")
    )
    save_models(
        train([take for take in pointing if take.subject not in STRANGERS] + idle).models, scratch / "m"
    )
    recording, labels = joined(take for take in pointing if take.subject in STRANGERS)
    write_recording(scratch / "strangers.csv", recording)

    daemon = start("--source", f"replay:{scratch}/strangers.csv", "--models", scratch / "m", *FLAT_OUT)
    detections = daemon.subscribe().until_goodbye().of("gesture.")

    hits, _, false_alarms = pair(labels, [SimpleNamespace(**detection) for detection in detections])
    true, found = (np.array([[hit[side].theta[name] for name in ANGLES] for hit in hits]) for side in (0, 1))
    exactly_once, error_deg = (len(hits) - len(false_alarms)) / len(labels), angles_deg(true, found).mean()
    print(f"{exactly_once:.1%} of {len(labels)} exactly once, with a mean error of {error_deg:.1f}°")
    assert exactly_once >= 0.95
    assert error_deg < 6
    offline = gestured("detect", scratch / "strangers.csv", "--models", scratch / "m").stdout.splitlines()
    assert essentials(detections) == essentials(map(json.loads, offline))
