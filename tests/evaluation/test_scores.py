import json

import numpy as np
import pytest

from gestured.evaluation.theta_error import Estimate, angles_deg, direction_error_deg
from gestured.motion.labels import Label
from tests.evaluation.made_up import detection, evaluation, mixed_evaluation


def test_figures_pool_the_gestures_that_have_models():
    assert vars(mixed_evaluation().score()) == pytest.approx(
        {
            "labels": 4,
            "hits": 2,
            "misses": 2,
            "false_alarms": 3,
            "recall": 0.5,
            "precision": 0.4,
            "f1": 4 / 9,
            "exactly_once": -0.25,
            "false_alarms_per_hour": 30,
            "median_delay_s": 0.2,
        }
    )


def test_confusions_say_what_was_made_and_what_was_detected():
    assert mixed_evaluation().confusions() == {
        "point": {"point": 2, "(repeat)": 1},
        "wave": {"point": 1, "(nothing)": 1},
        "bow": {"(nothing)": 1},
        "(unlabelled)": {"wave": 1},
    }


def test_theta_error_comes_from_hits_alone():
    point = mixed_evaluation().as_json()["gestures"]["point"]
    assert point["theta_error"]["azimuth_deg"] == {
        "examples": 2,
        "mean": 3,
        "median": 3,
        "bias": -2,
        "within_two_sd": 0.5,
    }
    assert point["direction_error_deg"] == pytest.approx(3)


def test_directions_are_compared_on_the_sphere():
    first, second = np.array([[179.0, 0], [0, 90], [0, 0]]), np.array([[-179.0, 0], [120, 90], [90, 45]])
    assert angles_deg(first, second) == pytest.approx([2, 0, 90], abs=1e-6)


def test_pauses_and_clock_jumps_do_not_dilute_the_false_alarm_rate():
    t = np.concatenate([np.arange(181.0), np.arange(181.0) + 1e6, np.arange(1.0)])
    assert evaluation([], [detection("wave", 5)], t=t).score().false_alarms_per_hour == pytest.approx(10)


def test_labels_meet_their_models_in_any_letter_case():
    result = evaluation([Label("WAVE", 1, 2, {"Size": 1.0})], [detection("wave", 2, size=1.5)]).as_json()
    assert (result["hits"], result["gestures"]["wave"]["theta_error"]["size"]["mean"]) == (1, 0.5)


def test_figures_with_nothing_to_divide_by_are_null():
    result = json.loads(json.dumps(evaluation([], [], t=np.zeros(1)).as_json(), allow_nan=False))
    assert {result[key] for key in ("recall", "f1", "false_alarms_per_hour", "median_delay_s")} == {None}


def test_a_direction_is_compared_whatever_the_letter_case_of_its_columns():
    found = {"azimuth_deg": 13.0, "elevation_deg": 0.0}
    estimate = Estimate({"Azimuth_deg": 10.0, "Elevation_deg": 0.0}, found, {})
    assert direction_error_deg([estimate]) == pytest.approx(3.0)
