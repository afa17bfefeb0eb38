from tests.capture.camera.conftest import bus, networks  # noqa: F401
from tests.capture.polhemus.bench import bench  # noqa: F401
