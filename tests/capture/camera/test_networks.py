import hashlib
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import cv2
import numpy as np
import pytest

from gestured.capture.camera import networks as module
from gestured.capture.camera.inference import Network
from gestured.capture.camera.networks import FOLDER_VARIABLE, LANDMARKS, NetworkFile, read_network
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.errors import InputError
from tests.capture.camera.studio import kiosk_rig, render, room, standing

CONTENT = b"the publisher's bytes"


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """Makes a network whose addresses are these files on a local server; the cache is empty."""
    served = tmp_path / "served"
    served.mkdir()
    (served / "good").write_bytes(CONTENT)
    (served / "other").write_bytes(b"other bytes under the same name")
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(module.platformdirs, "user_cache_path", lambda _: tmp_path / "cache")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}/"
        digest = hashlib.sha256(CONTENT).hexdigest()
        yield lambda *names: NetworkFile("net.tflite", digest, tuple(root + name for name in names))
        server.shutdown()


def test_a_network_is_downloaded_once_for_any_user_to_read(publisher):
    assert read_network(publisher("good")) == CONTENT
    assert (module.network_folder() / "net.tflite").stat().st_mode & 0o044 == 0o044
    assert read_network(publisher("absent")) == CONTENT


def test_a_second_address_is_tried_when_the_first_fails_or_has_other_bytes(publisher):
    assert read_network(publisher("absent", "other", "good")) == CONTENT


def test_a_damaged_download_is_fetched_again(publisher):
    read_network(publisher("good"))
    (module.network_folder() / "net.tflite").write_bytes(CONTENT[:5])
    assert read_network(publisher("good")) == CONTENT


@pytest.mark.parametrize("name", ["absent", "other"])
def test_a_failed_download_keeps_nothing_and_says_what_to_put_where(publisher, name):
    with pytest.raises(InputError) as raised:
        read_network(publisher(name))
    for needed in (
        module.network_folder(),
        FOLDER_VARIABLE,
        LANDMARKS.name,
        LANDMARKS.urls[0],
        LANDMARKS.sha256,
    ):
        assert str(needed) in str(raised.value)
    assert not list(module.network_folder().glob("*"))


def test_a_cache_that_cannot_be_written_is_explained(publisher, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    with pytest.raises(InputError, match=FOLDER_VARIABLE):
        read_network(publisher("good"))


def test_a_named_folder_is_checked_and_never_downloaded_to(publisher, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match="is missing"):
        read_network(publisher("good"))
    (tmp_path / "net.tflite").write_bytes(b"another version")
    with pytest.raises(InputError, match="damaged or another version"):
        read_network(publisher("good"))


def test_pruning_leaves_the_landmarks_exactly_as_they_were(networks):
    crop = cv2.resize(render(kiosk_rig().left, [standing()], room()), (256, 256))
    whole = Network(read_network(LANDMARKS), black=0)(crop)
    pruned = Network(read_network(LANDMARKS), black=0, outputs=(0, 3))(crop)
    assert len(pruned) == 2
    np.testing.assert_array_equal(pruned[0], whole[0])
    np.testing.assert_array_equal(pruned[1], whole[3])


def test_a_platform_without_the_runtime_gets_advice(networks, monkeypatch):
    monkeypatch.setitem(sys.modules, "ai_edge_litert.interpreter", None)
    with pytest.raises(InputError, match="zmq:"):
        PoseEstimator()
