import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gestured.motion.body import ROW, no_points
from gestured.motion.labels import Label, Take
from gestured.motion.recording import Recording
from scripts.accuracy_rows.baselines import dtw_cost, fitted_ray_errors_deg, ray_errors_deg
from scripts.accuracy_rows.bench import Bench
from scripts.accuracy_rows.tally import Tally
from tests.evaluation.made_up import mixed_evaluation

SCRIPT = Path(__file__).parents[2] / "scripts" / "accuracy.py"


def pointing(azimuth_deg, overshoot):
    points, angle = no_points(), np.radians(azimuth_deg * overshoot)
    points[[ROW["head"], ROW["right_shoulder"]]] = 0
    points[ROW["right_index"]] = (np.sin(angle), 0, -np.cos(angle))
    label = Label("point", 0, 0, {"azimuth_deg": azimuth_deg, "elevation_deg": 0.0})
    return Take("take", Recording(np.zeros(1), points[None]), (label,))


@pytest.mark.parametrize(("people", "folds"), [(3, 3), (4, 4), (9, 3)])
def test_everyone_is_tested_once_and_never_by_a_model_that_saw_them(tmp_path, people, folds):
    takes = [replace(pointing(0, 1), subject=f"s{n % people}") for n in range(3 * people)]
    splits = list(Bench(tmp_path, tmp_path, None, None).folds(takes))
    assert len(splits) == folds
    assert sorted(id(take) for _, test in splits for take in test) == sorted(map(id, takes))
    for training, test in splits:
        assert not {take.subject for take in training} & {take.subject for take in test}


def test_pooled_outcomes_give_the_figures_of_evaluate():
    evaluation = mixed_evaluation()
    tally = Tally(evaluation.as_json()["outcomes"], evaluation.hours)
    assert tally.of("point").score() == evaluation.score("point")
    assert (
        Tally.pooled([tally, tally]).score().false_alarms_per_hour == evaluation.score().false_alarms_per_hour
    )


def test_the_fitted_ray_learns_a_steady_overshoot():
    training, test = [pointing(a, 1.1) for a in (-30, -10, 10, 30)], [pointing(20, 1.1)]
    assert ray_errors_deg(test) == pytest.approx(2)
    assert fitted_ray_errors_deg(test, training, "right_index") == pytest.approx(0, abs=1e-6)


def test_dtw_ignores_pace_and_counts_distance():
    path = np.array([[0.0], [1], [3]])
    assert dtw_cost(path, path.repeat([2, 1, 3], axis=0)) == 0
    assert dtw_cost(path, np.array([[0.0], [1], [5]])) == 2


def test_a_row_is_measured_and_a_missing_data_set_does_not_stop_it(shared, tmp_path):
    (tmp_path / "vr_pointing").symlink_to(shared / "data" / "vr_pointing")
    command = [sys.executable, SCRIPT, tmp_path, "--folds", "1", "--only", "pointing-own", "grasp"]
    done = subprocess.run(command, capture_output=True, text=True)
    error_deg = float(re.search(r"own 20 examples \| ([\d.]+)°", done.stdout)[1])
    assert 0.5 < error_deg < 4
    assert "| grasp | not measured |" in done.stdout
    assert done.returncode == 1
