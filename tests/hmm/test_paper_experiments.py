"""The findings, on one simulated person and one or two splits."""

import numpy as np
import pytest
from PIL import Image

from scripts.paper_experiments import direct, directions, noise, pointing, size
from scripts.paper_experiments.__main__ import draw
from scripts.paper_experiments.reaches import Stream


@pytest.fixture(scope="module")
def results():
    return {
        experiment: experiment.run(seed=0, repeats=2) for experiment in (size, direct, pointing, directions)
    }


def test_size_is_read_mostly_from_the_middle_states(results):
    assert np.median(np.abs(results[size].errors_in)) < 0.5
    assert results[size].slope_norms[1:-1].max() > 2 * results[size].slope_norms[[0, -1]].max()


def test_one_phmm_tells_point_from_direct_far_better_than_two_hmms(results):
    accuracy = {name: direct.accuracy(counts) for name, counts in results[direct].confusions.items()}
    assert accuracy[direct.BEST] >= 0.9
    assert accuracy[direct.PARAMETRIC] >= accuracy[direct.PLAIN_4] + 0.15


def test_the_phmm_degrades_more_slowly_than_reading_one_frame(results):
    phmm, *one_frame = results[pointing].noisy_errors_in[-1]
    assert phmm < 0.6 * min(one_frame)


def test_all_six_points_are_found_in_both_streams(results):
    assert results[pointing].stream.tally(bounded=True)[0] == 6
    assert results[directions].stream.tally(bounded=False)[0] == 6


def test_the_nonlinear_model_halves_the_papers_errors(results):
    linear, *nonlinear = (np.abs(errors).mean(axis=0) for errors in results[directions].errors_deg.values())
    assert (np.array(nonlinear) <= [3.75, 3.0]).all()
    assert (np.array(nonlinear) < linear).all()


def test_a_peak_finds_a_point_only_if_it_is_near_positive_and_within_bounds():
    t, scores = np.arange(300) / 30, np.full(300, -50.0)
    scores[[30, 90, 150, 240]] = 5, -5, 5, 5
    stream = Stream(t, scores, inside=t < 7, ends=np.array([1.2, 3.0]))
    assert (stream.tally(bounded=False), stream.tally(bounded=True)) == ((1, 2), (1, 1))


def test_every_table_and_figure_is_made(results, tmp_path):
    assert all("nan" not in row.ours for module, one in results.items() for row in module.rows([one]))
    draw(tmp_path, *([one] for one in results.values()))
    pictures = [np.asarray(Image.open(path).convert("L")) for path in tmp_path.glob("*.png")]
    assert [picture.std() > 10 for picture in pictures] == [True] * 6


@pytest.mark.parametrize(("name", "tracker"), [("vr_pointing", noise.MAGNETIC), ("utd_mhad", noise.CAMERAS)])
def test_the_simulated_noise_is_that_of_real_recordings(shared, name, tracker):
    assert noise.measure_m(shared / "data" / name / "labels.csv") == pytest.approx(tracker.noise_m, rel=0.1)
