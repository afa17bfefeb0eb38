"""Which files hold pictures, going by their names. Nothing here needs OpenCV."""

from pathlib import Path

_VIDEOS = (
    *(".3gp", ".asf", ".avi", ".flv", ".gif", ".h264", ".m2ts", ".m4v", ".mjpeg", ".mjpg", ".mkv"),
    *(".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".webm", ".wmv", ".y4m"),
)
# OpenCV cannot read HEIC. It is listed so that the error speaks of a photograph, and not of a CSV file.
_PHOTOGRAPHS = (".avif", ".bmp", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")


def is_photograph(path: Path) -> bool:
    return path.suffix.lower() in _PHOTOGRAPHS


def is_footage(path: Path) -> bool:
    """Whether it is a video or a photograph."""
    return path.suffix.lower() in _VIDEOS or is_photograph(path)
