"""Where taught gestures and their takes are kept."""

from pathlib import Path

from platformdirs import user_data_path


def taught_models() -> Path:
    """The folder of gestures that run beside the bundled ones, when no models folder is configured."""
    return user_data_path("gestured") / "models"


def taught_takes() -> Path:
    """The folder with one folder of takes for each gesture."""
    return user_data_path("gestured") / "takes"
