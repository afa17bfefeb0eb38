from tests.capture.camera.conftest import bus, networks  # noqa: F401
