"""detect, classify, evaluate and inspect, and what all commands share, as real processes."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from gestured import evaluate, read_takes, train
from gestured.bundled_files import BUNDLED_MODELS
from gestured.evaluation.pairing import pair
from gestured.motion.labels_file import write_labels
from gestured.motion.recording_file import write_recording
from gestured.protocol.messages import Detection
from gestured.simulation import Person, perform
from tests.commands import GESTURED
from tests.performances import acted

TAKE = replace(perform(1, 40, person=Person()), name="take.csv")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    write_recording(folder / "take.csv", TAKE.recording)
    write_labels(folder / "labels.csv", [TAKE])
    return folder


@pytest.fixture
def run(folder):
    def run(*arguments, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        done = subprocess.run([*GESTURED, *map(str, arguments)], cwd=folder, text=True, **options)
        assert "Traceback" not in (done.stderr or "")
        assert done.returncode == status, done.stderr
        return done

    return run


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_detect_prints_the_daemons_messages_with_their_file(run, folder):
    found = lines(run("detect", "take.csv", folder / "take.csv"))
    first, second = found[: len(found) // 2], found[len(found) // 2 :]
    assert [{line.pop("file") for line in half} for half in (first, second)] == [
        {"take.csv"},
        {str(folder / "take.csv")},
    ]
    assert [(line["t"], line["theta"]) for line in first] == [(line["t"], line["theta"]) for line in second]
    assert len({line["id"] for line in found}) == len(found)
    assert len(pair(TAKE.labels, map(Detection.model_validate, first)).hits) >= 0.8 * len(TAKE.labels)


def test_classify_answers_every_row_in_order_whatever_its_label_says(run, folder):
    labels = TAKE.labels[::-1]
    write_labels(
        folder / "unknown.csv", [replace(TAKE, labels=[replace(x, gesture="?", theta={}) for x in labels])]
    )
    found = lines(run("classify", "unknown.csv"))
    assert [(line["file"], line["start"]) for line in found] == [
        ("take.csv", label.start) for label in labels
    ]
    right = [
        (line, label) for line, label in zip(found, labels, strict=True) if line["gesture"] == label.gesture
    ]
    assert len(right) >= 0.8 * len(labels)
    assert all(line["theta"].keys() == line["theta_sd"].keys() == label.theta.keys() for line, label in right)


def test_evaluate_gives_the_same_figures_as_a_table_as_json_and_as_a_page(run, tmp_path):
    (result,) = lines(run("evaluate", "labels.csv", "--json", "--report", tmp_path / "report.html"))
    pooled = next(
        line for line in run("evaluate", "labels.csv").stdout.splitlines() if line.startswith("(all)")
    )
    assert pooled.split()[1:4] == [str(result[key]) for key in ("labels", "hits", "false_alarms")]
    assert result["labels"] == len(TAKE.labels)
    assert f"<td>{result['f1']:.3f}</td>" in (tmp_path / "report.html").read_text()


def test_cross_validation_trains_and_tests_person_by_person(run, tmp_path):
    takes = [
        replace(acted("swipe_left", 4, seed=seed, subject=name), name=f"{name}.csv")
        for seed, name in enumerate(["ann", "bo"])
    ]
    for take in takes:
        write_recording(tmp_path / take.name, take.recording)
    write_labels(tmp_path / "labels.csv", takes)
    table = run("evaluate", tmp_path / "labels.csv", "--cross-validate", "--states", 4).stdout
    rows = {row[0]: row[1:] for line in table.splitlines() if (row := line.split())}
    assert "2 people, each held out of one of 2 folds" in table
    assert "Between people" in table
    ann, bo = read_takes(tmp_path / "labels.csv")
    by_hand = evaluate([ann], train([bo], states=4).models).score()
    assert by_hand.hits
    assert rows["ann"][:3] == [str(count) for count in (4, by_hand.hits, by_hand.false_alarms)]


def test_inspect_lists_the_models_and_draws_one(run, tmp_path):
    assert "azimuth_deg" in run("inspect").stdout
    run("inspect", "point", "--arm", "left", "--out", tmp_path / "point.svg")
    assert "left arm" in (tmp_path / "point.svg").read_text()


def test_commands_use_the_taught_gestures_that_the_daemon_would(run, tmp_path):
    taught = tmp_path / "gestured" / "models"
    taught.mkdir(parents=True)
    shutil.copy(BUNDLED_MODELS / "point.json", taught / "aim.json")
    env = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    (result,) = lines(run("evaluate", "labels.csv", "--json", env=env))
    assert {"aim", "point", "wave"} <= result["gestures"].keys()
    assert "aim" in run("inspect", env=env).stdout.split()
    assert "aim" not in run("inspect", "--models", BUNDLED_MODELS, env=env).stdout.split()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["detect", "labels.csv"], "labels.csv line 1: no header has the columns needed; a recording"),
        (["classify", "take.csv"], "take.csv line 1: no header has the columns needed; a labels file"),
        (["evaluate", "labels.csv", "--report", "take.csv"], "take.csv already exists"),
        (["evaluate", "labels.csv", "--cross-validate", "--models", "."], "leave out --models"),
        (["evaluate", "labels.csv", "--model", "models"], "is given with --models"),
        (["inspect", "bow"], "no gesture 'bow'"),
        (["inspect", "size", "--out", "size.doc"], "must end in one of .png"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_no_results(run, arguments, message):
    done = run(*arguments, status=2)
    assert message in done.stderr
    assert not done.stdout


@pytest.mark.parametrize("command", [["detect", "take.csv"], ["classify", "labels.csv"]])
def test_a_closed_pipe_ends_a_command_quietly(folder, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*GESTURED, *command], cwd=folder, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode in (1, 141)
    assert "Error" not in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_results_that_meet_a_full_disk_give_a_message(run):
    with Path("/dev/full").open("w") as full:
        assert "the disk is full" in run("--version", status=2, stdout=full).stderr


def test_ctrl_c_ends_a_command_quietly(folder):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*GESTURED, "detect", *["take.csv"] * 500], cwd=folder, **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode == 130
    assert b"Traceback" not in errors


def test_a_progress_bar_on_the_terminal_leaves_piped_results_alone(run):
    terminal, device = pty.openpty()
    done = run("detect", "take.csv", stderr=device, env=os.environ | {"TERM": "xterm"})
    assert b"Detecting" in os.read(terminal, 65536)
    assert lines(done)
    os.close(terminal)
    os.close(device)


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *GESTURED[1:], "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "evaluate" in done.stdout
    assert not loaded & {"numpy", "numba", "scipy", "cv2", "matplotlib", "pydantic", "zmq"}


def test_classify_says_why_a_segment_has_no_gesture(run, folder):
    (folder / "head.csv").write_text(
        "t,head.x,head.y,head.z\n" + "".join(f"{k / 30},0,1.6,0\n" for k in range(30))
    )
    (folder / "nod.csv").write_text("file,gesture,start,end\nhead.csv,nod,,\n")
    done = run("classify", "nod.csv")
    assert [line["gesture"] for line in lines(done)] == [None]
    assert "nod.csv line 2: no model fits, as each needs a point that is not tracked" in done.stderr
