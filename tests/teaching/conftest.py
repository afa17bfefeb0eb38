from contextlib import closing

import pytest

from tests.service.conftest import models, scratch, start  # noqa: F401
from tests.web.tracker import Tracker


@pytest.fixture
def data(scratch):  # noqa: F811
    return scratch / "data/gestured"


@pytest.fixture
def own_tracker():
    """For a daemon that the test starts, since teaching changes what it runs."""
    with closing(Tracker()) as tracker:
        yield tracker
