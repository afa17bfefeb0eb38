import pytest

from gestured.model.file import load_models


@pytest.fixture(scope="session")
def bundled():
    return load_models()
