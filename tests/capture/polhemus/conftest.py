from tests.capture.polhemus.bench import bench  # noqa: F401
