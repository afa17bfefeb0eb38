import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

#: Files here take longest. They go first, so that no worker is left with one of them at the end.
SLOW_FOLDERS = "web", "teaching", "labelling", "training", "service", "cli", "outputs"


def pytest_collection_modifyitems(items):
    ranks = {name: rank for rank, name in enumerate(SLOW_FOLDERS)}
    items.sort(key=lambda test: ranks.get(test.path.parent.name, len(ranks)))


@pytest.fixture(scope="session", autouse=True)
def nothing_taught(tmp_path_factory):
    """Hides the developer's own taught gestures and screen calibration, from child processes too."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(variable, str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings, footage and pose networks beside the checkout."""
    folder = Path(os.environ.get("GESTURED_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip(f"needs the real recordings in {folder}")
    return folder
