import shutil

import pytest

from gestured.capture.files import footage
from tests.capture.camera.conftest import networks  # noqa: F401


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def video(shared, networks, tmp_path):  # noqa: F811
    return shutil.copyfile(shared / "data/utd_video/p01_wave_1.mp4", tmp_path / "Wave.MP4")


@pytest.fixture
def photograph(shared, networks, tmp_path):  # noqa: F811
    return shutil.copyfile(shared / "data/hand_stills/fist_00.jpg", tmp_path / "Fist.JPG")


@pytest.fixture
def tracked(monkeypatch):
    """The names of the files that this process has tracked."""
    names, track = [], footage.track

    def noting(path, report):
        names.append(path.name)
        return track(path, report)

    monkeypatch.setattr(footage, "track", noting)
    return names
