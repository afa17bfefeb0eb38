"""Where the pose and hand networks come from: a folder that the user names, or one download."""

import hashlib
import logging
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import platformdirs

from gestured.errors import InputError

FOLDER_VARIABLE = "GESTURED_POSE_MODELS"
_PUBLISHER = "https://storage.googleapis.com/mediapipe-assets/"
_LARGEST_BYTES = 64 << 20
_TIMEOUT_S = 20

log = logging.getLogger(__name__)


class NetworkFile(NamedTuple):
    name: str
    sha256: str
    #: Tried in order. The publisher reuses file names for other bytes, so the generation is part of each.
    urls: tuple[str, ...]


DETECTOR = NetworkFile(
    "pose_detection.tflite",
    "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    (
        f"{_PUBLISHER}tasks/testdata/vision/pose_detection.tflite?generation=1782185215901406",
        f"{_PUBLISHER}pose_detection.tflite?generation=1678737489600422",
    ),
)
LANDMARKS = NetworkFile(
    "pose_landmark_lite.tflite",
    "f17bfbecadb61c3be1baa8b8d851cc6619c870a87167b32848ad20db306b9d61",
    (
        f"{_PUBLISHER}modules/pose_landmark/pose_landmark_lite.tflite?generation=1782183674047673",
        f"{_PUBLISHER}pose_landmark_lite.tflite?generation=1661875901231143",
    ),
)
HAND_LANDMARKS = NetworkFile(
    "hand_landmark_lite.tflite",
    "048edd3645c9bf7397d19a9f6e3a42957d6e414c9bea6598030a2e9b624156e6",
    (
        f"{_PUBLISHER}tasks/testdata/vision/hand_landmark_lite.tflite?generation=1782184783517240",
        f"{_PUBLISHER}hand_landmark_lite.tflite?generation=1661875766398729",
    ),
)
POSE_NETWORKS = (DETECTOR, LANDMARKS)
NETWORK_FILES = (*POSE_NETWORKS, HAND_LANDMARKS)


def network_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or platformdirs.user_cache_path("gestured") / "pose")


def is_present(network: NetworkFile) -> bool:
    """Whether the folder holds the publisher's very bytes. Never downloads."""
    try:
        with (network_folder() / network.name).open("rb") as file:
            return hashlib.sha256(file.read(_LARGEST_BYTES)).hexdigest() == network.sha256
    except OSError:
        return False


def read_network(network: NetworkFile) -> bytes:
    """The network's bytes. They are downloaded first if they are absent and the user has named no folder."""
    path = network_folder() / network.name
    if not is_present(network):
        if os.environ.get(FOLDER_VARIABLE):
            raise _unavailable(f"{path} is {'damaged or another version' if path.exists() else 'missing'}")
        _download(network)
    return path.read_bytes()


def read_hand_network() -> bytes | None:
    """None, with a warning, if it cannot be had: a kiosk that was given only the pose networks still runs."""
    try:
        return read_network(HAND_LANDMARKS)
    except InputError as error:
        if (network_folder() / HAND_LANDMARKS.name).exists():
            raise
        _warn_once(f"fingers are not tracked: {error}")
        return None


@cache
def _warn_once(text: str) -> None:
    log.warning("%s", text)


def _download(network: NetworkFile) -> None:
    import pooch

    log.info("downloading %s to %s", network.name, network_folder())
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_S)
    for url in network.urls:
        try:
            pooch.retrieve(url, network.sha256, network.name, network_folder(), downloader=downloader)
            (network_folder() / network.name).chmod(0o644)  # or a copy would be of no use to another user
        except OSError as error:  # the errors of `requests` are among these
            cause = error.strerror or type(error).__name__
        except ValueError:
            cause = "the server sent other bytes than expected"
        else:
            return
    raise _unavailable(f"could not download {network.name} ({cause})")


def _unavailable(what: str) -> InputError:
    files = "".join(
        f"\n  {network.name}\n    from {network.urls[0]}\n    SHA-256 {network.sha256}"
        for network in NETWORK_FILES
    )
    return InputError(
        f"{what}. Put these files in {network_folder()}, or in a folder that {FOLDER_VARIABLE} names:{files}"
    )
