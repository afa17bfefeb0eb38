import weakref
from dataclasses import replace

import numpy as np
import pytest

from gestured.errors import InputError
from gestured.evaluation.run import Player, Sweep, detect, evaluate, sweep_files
from gestured.motion.body import ROW
from gestured.motion.labels_file import TakeReader, read_takes, write_labels
from gestured.motion.recording import Recording
from gestured.motion.recording_file import read_recording, write_recording
from gestured.simulation import Person, perform

TAKE = perform(1, 80, person=Person())


def essence(detections):
    return [replace(detection, id=0, person=0) for detection in detections]


def test_the_bundled_gestures_are_found_in_a_simulated_take():
    score = evaluate([TAKE]).score()
    assert score.labels == len(TAKE.labels) > 10
    assert score.f1 > 0.8


def test_a_file_read_in_pieces_gives_the_detections_of_the_whole(tmp_path):
    write_recording(tmp_path / "take.csv", TAKE.recording)
    assert detect(tmp_path / "take.csv") == detect(read_recording(tmp_path / "take.csv")) != []


def test_a_recording_does_not_depend_on_the_one_played_before():
    player = Player()
    child = perform(2, 20, person=Person.random(2, child=True))
    list(player.play([child.recording.between(0, child.labels[-1].end)]))
    assert essence(player.play([TAKE.recording])) == essence(detect(TAKE.recording))


def test_more_fires_as_sensitivity_rises():
    low, high = (evaluate([TAKE], sensitivity=x).score() for x in (0.0, 1.0))
    assert low.hits + low.false_alarms <= high.hits + high.false_alarms
    assert low != high


def test_gestures_whose_points_are_never_seen_are_named(caplog):
    points = TAKE.recording.points.copy()
    points[:, ROW["left_wrist"]] = np.nan
    detect(Recording(TAKE.recording.t, points))
    assert caplog.messages == ["inactive, as no frame has left_wrist: size"]


@pytest.mark.parametrize("tolerance_s", [-1, np.nan, np.inf])
def test_a_senseless_tolerance_is_refused(tolerance_s):
    with pytest.raises(InputError, match="tolerance"):
        evaluate([TAKE], tolerance_s=tolerance_s)


def test_streamed_files_give_the_evaluation_of_whole_ones_and_no_piece_is_kept(tmp_path):
    write_recording(tmp_path / "take.csv", TAKE.recording)
    write_labels(tmp_path / "labels.csv", [replace(TAKE, name="take.csv")])
    alive = weakref.WeakSet()

    def stream(path):
        whole = read_recording(path)
        for at in range(0, len(whole), 100):
            assert len(alive) <= 1
            alive.add(piece := Recording(whole.t[at : at + 100], whole.points[at : at + 100]))
            yield piece

    streamed = sweep_files(TakeReader(tmp_path / "labels.csv"), stream, Sweep(None, [0.1, 0.9], 0.5))
    takes = read_takes(tmp_path / "labels.csv")
    assert [run.as_json() for run in streamed] == [
        evaluate(takes, sensitivity=x).as_json() for x in (0.1, 0.9)
    ]
