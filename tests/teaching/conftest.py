from contextlib import closing

import pytest

from tests.service.conftest import models, scratch, start  # noqa: F401
from tests.service.harness import starting_with
from tests.web.tracker import Tracker


@pytest.fixture(autouse=True)
def usual_priority(monkeypatch, tmp_path):
    """A lesson is trained at the lowest priority, at which the tests that run beside it would starve it."""
    for name, value in starting_with(tmp_path, "import os; os.nice = lambda _: 0").items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def data(scratch):  # noqa: F811
    return scratch / "data/gestured"


@pytest.fixture
def own_tracker():
    """For a daemon that the test starts, since teaching changes what it runs."""
    with closing(Tracker()) as tracker:
        yield tracker
