import json
import subprocess
from dataclasses import replace

from gestured.motion.labels_file import write_labels
from gestured.motion.recording_file import write_recording
from tests.commands import GESTURED
from tests.performances import HEIGHTS, acted


def train(*arguments):
    command = [*GESTURED, "train", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_train_writes_a_model_and_never_spoils_it(tmp_path):
    take = replace(acted("height", HEIGHTS), name=str(tmp_path / "take.csv"))
    write_recording(take.name, take.recording)
    write_labels(tmp_path / "labels.csv", [take])
    arguments, model = (tmp_path / "labels.csv", "--out", tmp_path / "m"), tmp_path / "m" / "height.json"

    first = train(*arguments, "--states", 5)
    assert first.returncode == 0
    assert first.stdout.startswith(f"{model}: examples 8")
    assert "linear with 5 states" in first.stderr
    saved = model.read_text()
    assert json.loads(saved)["states"] == 5

    for extra, cause in [((), "pass --force"), (("--force", "--model", "categorical"), "has parameters")]:
        refused = train(*arguments, *extra)
        assert (refused.returncode, model.read_text()) == (2, saved)
        assert cause in refused.stderr
        assert "Traceback" not in refused.stderr
