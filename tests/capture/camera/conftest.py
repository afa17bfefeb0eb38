import os

import pytest

from gestured.capture.camera.networks import FOLDER_VARIABLE
from gestured.capture.camera.people.estimator import PoseEstimator
from tests.capture.camera.fakes import FakeBus


@pytest.fixture
def networks(shared, monkeypatch):
    """Makes sure that no test downloads."""
    monkeypatch.setenv(FOLDER_VARIABLE, os.environ.get(FOLDER_VARIABLE, str(shared / "camera" / "models")))


@pytest.fixture
def estimator(networks):
    return PoseEstimator()


@pytest.fixture
def bus(tmp_path, monkeypatch):
    return FakeBus(tmp_path / "dev", monkeypatch)
