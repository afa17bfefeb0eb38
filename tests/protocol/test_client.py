import asyncio
import subprocess
import sys

import pytest

from gestured.errors import InputError
from gestured.protocol import client as client_module
from gestured.protocol.client import AsyncClient, Client, Missed, Silent
from gestured.protocol.messages import MAX_MESSAGE_BYTES
from gestured.protocol.stamping import Stamper
from tests.protocol.samples import detection, publisher, status
from tests.service.harness import wait_for


@pytest.fixture
def daemon():
    with publisher() as daemon:
        yield daemon


def test_gesture_names_match_exactly(daemon):
    stamper = Stamper()
    with Client(daemon.endpoint, gestures="hand") as client:
        daemon.await_client()
        daemon.send(status(stamper), *(stamper.event(detection(name)) for name in ("handshake", "x", "hand")))
        assert client.receive(10).gesture == "hand"
        assert client.receive(0.05) is None
        assert client.statuses[daemon.endpoint].state == "ok"


def test_gap_is_reported_once_by_the_next_detection_or_status(daemon):
    stamper, trouble = Stamper(), []
    with Client(daemon.endpoint, on_trouble=trouble.append, topics=("gesture", "status")) as client:
        daemon.await_client()
        points = [stamper.event(detection()) for _ in range(6)]
        daemon.send(points[1], points[4], status(stamper), stamper.event(detection()))
        assert [client.receive(10).seq for _ in range(4)] == [2, 5, 1, 7]
    assert trouble == [Missed(daemon.endpoint, "gesture.point", count) for count in (2, 1)]


def test_restart_is_followed_and_is_no_gap(tmp_path):
    endpoint, trouble = f"ipc://{tmp_path}/s", []
    with Client(endpoint, on_trouble=trouble.append, silent_after_s=60) as client:
        for already_sent in (0, 5):
            stamper = Stamper()
            stamper.sent["gesture.point"] = already_sent
            with publisher(endpoint) as daemon:
                while not daemon.socket.poll(0):
                    client.receive(0.02)
                daemon.await_client()
                daemon.send(stamper.event(detection()))
                assert client.receive(10).run == stamper.run
    assert trouble == []


def test_each_silence_is_reported_once(daemon):
    trouble = []
    with Client(daemon.endpoint, on_trouble=trouble.append, silent_after_s=0.1) as client:
        daemon.await_client()
        assert client.receive(0.3) is None
        daemon.send(status(Stamper()))
        while len(trouble) < 2:
            client.receive(0.1)
        client.receive(0.3)
    assert [type(report) for report in trouble] == [Silent, Silent]


def test_garbage_is_skipped(daemon):
    with Client(daemon.endpoint) as client:
        daemon.await_client()
        for frames in ([b"gesture.point"], [b"gesture.point", b"\xff"], [b"status", b"{}", b""]):
            daemon.socket.send_multipart(frames)
        daemon.send(Stamper().event(detection()))
        assert client.receive(10).gesture == "point"


def test_client_comes_back_after_an_oversized_message(daemon, monkeypatch):
    monkeypatch.setattr(client_module, "_REDIAL_S", 0.5)
    stamper = Stamper()
    with Client(daemon.endpoint) as client:
        daemon.await_client()
        daemon.socket.send_multipart([b"status", bytes(MAX_MESSAGE_BYTES + 1)])
        message = wait_for(lambda: daemon.send(stamper.event(detection())) or client.receive(0.1))
        assert message.gesture == "point"


def test_busy_kiosk_does_not_starve_the_rest_of_a_fleet(daemon):
    with publisher() as other, Client(daemon.endpoint, other.endpoint) as client:
        busy = Stamper("busy")
        daemon.await_client()
        other.await_client()
        other.send(Stamper("quiet").event(detection()))
        other.socket.context.destroy(linger=-1)  # Returns once the message has left.
        daemon.send(*(busy.event(detection()) for _ in range(500)))
        devices = [client.receive(10).device for _ in range(501)]
    assert devices.index("quiet") < 400


def test_asyncio_client_loses_nothing_when_a_wait_is_cancelled(daemon):
    async def listen():
        async with AsyncClient(daemon.endpoint) as client:
            daemon.await_client()
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(client.receive(), 0.05)
            asyncio.get_running_loop().call_later(0.02, daemon.send, Stamper().event(detection()))
            return await anext(client.detections())

    assert asyncio.run(listen()).seq == 1


def test_bad_endpoint_or_half_of_the_keys_is_refused():
    with pytest.raises(InputError, match="not an endpoint"):
        Client("localhost:5570")
    with pytest.raises(InputError, match="both"):
        Client("ipc://unused", secret_key="mine.key_secret")
    with pytest.raises(InputError, match="public key of ipc://unused"):
        Client("ipc://unused", secret_key="mine.key_secret", server_key={"ipc://other": "other.key"})


def test_clients_import_nothing_heavy():
    code = "import sys; from gestured import Client, AsyncClient, Control; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "cv2", "numpy", "scipy"} & set(modules)
