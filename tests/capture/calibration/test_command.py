"""`gestured calibrate`, as a user runs it."""

import subprocess
import sys
import tomllib

import pytest

from gestured.capture.camera.geometry.rig_file import load_rig
from gestured.cli import main
from tests.commands import GESTURED


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["gestured", "calibrate", *arguments.split()])
        with pytest.raises(SystemExit, match="2"):
            main()
        return capsys.readouterr().err

    return run


def test_opencvs_chessboards_calibrate_to_under_a_third_of_a_pixel(shared, networks, tmp_path):
    folder = shared / "camera" / "opencv_chessboard"
    command = [*GESTURED, "calibrate", folder, folder, "--chessboard", "9x6", "--square-mm", "25"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(done.stdout)
    assert done.returncode == 0, done.stderr
    metadata = tomllib.loads((tmp_path / "calibration.toml").read_text())["metadata"]
    assert metadata["error"] < 0.3
    assert metadata["views"] == 13
    rig = load_rig(tmp_path / "calibration.toml")
    assert rig.baseline == pytest.approx(0.0833, abs=0.0005)
    assert not rig.oriented
    assert "the first visitor sets them" in done.stdout


@pytest.mark.parametrize(
    ("name", "arguments"), [("calibration.toml", "a.mp4 b.mp4"), ("b.pdf", "--print b.pdf")]
)
def test_an_existing_file_is_kept(refusal, tmp_path, name, arguments):
    (tmp_path / name).write_text("mine")
    assert "--force" in refusal(arguments)
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("", "name two cameras"),
        ("a.mp4 b.mp4", "no video file 'a.mp4'"),
        (". a.mp4", "has 0 pictures"),
        ("a b --chessboard 9x6", "--square-mm"),
        ("a b --board 9,6 --square-mm 30", "an x between"),
        ("a b --board 2x900 --square-mm 30", "from 3 to 40"),
        ("a b --square-mm 0.03", "3 to 500 mm"),
        ("a b --square-mm nan", "3 to 500 mm"),
        ("a b --marker-mm 50", "smaller than a square"),
        ("a b --dictionary 9x9", "5X5_100"),
        ("a b --board 20x20 --square-mm 10 --dictionary 4x4_50", "too few markers"),
        ("a b --baseline-m 63", "metres, not 63"),
        ("a b --field-of-view-deg 70", "--baseline-m"),
        ("a b --arm-m 0.55", "--baseline-m"),
        ("a b --from rig.toml --square-mm 30", "leave out the board"),
        ("a b --from rig.toml", "cannot read rig.toml"),
        ("a b --arm-m 0.55 --square-mm 30", "not both"),
        ("--print board.doc", ".pdf"),
        ("--print board.pdf --square-mm 400", "does not fit"),
    ],
)
def test_bad_input_is_refused_with_advice(refusal, tmp_path, arguments, advice):
    assert advice in refusal(arguments)
    assert not any(tmp_path.iterdir())
