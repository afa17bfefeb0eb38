from tests.service.conftest import models, scratch, start  # noqa: F401
