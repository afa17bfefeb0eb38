import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest

from gestured.bundled_files import BUNDLED_MODELS
from gestured.motion.labels import Take
from gestured.motion.recording_file import write_recording
from gestured.simulation import Person, perform
from tests.service.harness import Daemon


class Show(NamedTuple):
    """A simulated person who does each bundled gesture, as a take and as a file."""

    take: Take
    path: Path

    def looping(self, speed=6):
        return f"source = 'replay:{self.path}'\ncapture.speed = {speed}\nsources.replay.loop = true\n"

    def false_among(self, detections):
        t = self.take.recording.t
        period_s = t[-1] - t[0] + 1.0
        return [
            found
            for found in detections
            if not any(
                label.gesture == found["gesture"] and label.start <= found["t"] % period_s <= label.end + 1
                for label in self.take.labels
            )
        ]


@pytest.fixture(scope="session")
def show(tmp_path_factory):
    take = perform(1, 40, person=Person(), everyday=0)
    path = tmp_path_factory.mktemp("show") / "show.csv"
    write_recording(path, take.recording)
    return Show(take, path)


@pytest.fixture(autouse=True)
def scratch(monkeypatch):
    """A folder with a path short enough for sockets. It also stands in for the user's own files."""
    # Windows deletes no log that a killed daemon's children still have open.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=os.name == "nt") as folder:
        monkeypatch.setenv("XDG_DATA_HOME", f"{folder}/data")
        monkeypatch.setenv("TMPDIR", folder)
        monkeypatch.delenv("NOTIFY_SOCKET", raising=False)
        yield Path(folder)


@pytest.fixture
def start(scratch):
    with ExitStack() as cleanup:

        def start(*arguments, wait=True, **options):
            daemon = Daemon(Path(tempfile.mkdtemp(dir=scratch)), *arguments, **options)
            cleanup.callback(daemon.close)
            return daemon.wait_until_up() if wait else daemon

        yield start


@pytest.fixture
def models(scratch):
    """A copy of the bundled gestures, to change."""
    return Path(shutil.copytree(BUNDLED_MODELS, scratch / "models"))
