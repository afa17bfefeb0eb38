"""The private endpoints of a system with no ipc://, as on Windows."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import zmq
from zmq.utils.monitor import recv_monitor_message

from gestured.errors import InputError
from gestured.protocol import private
from gestured.protocol.control import Control, NoAnswer
from gestured.protocol.sockets import subscriber_socket
from gestured.service.binding import AddressInUse
from gestured.service.control_server import ControlServer
from gestured.service.curve import CurveKeys
from gestured.service.publisher import Publisher


@pytest.fixture
def cleanup(monkeypatch):
    monkeypatch.setattr(private, "HAS_IPC", False)
    with ExitStack() as cleanup:
        yield cleanup


@pytest.fixture
def context(cleanup):
    return cleanup.enter_context(zmq.Context())


def is_admitted(endpoint, server_key, kind=zmq.DEALER):
    refusals = zmq.EVENT_HANDSHAKE_FAILED_AUTH | zmq.EVENT_DISCONNECTED
    with zmq.Context() as context, context.socket(kind) as socket:
        if server_key:
            socket.curve_publickey, socket.curve_secretkey = zmq.curve_keypair()
            socket.curve_serverkey = server_key
        with socket.get_monitor_socket(zmq.EVENT_HANDSHAKE_SUCCEEDED | refusals) as monitor:
            socket.connect(endpoint)
            event = recv_monitor_message(monitor)["event"]
            socket.disable_monitor()
    return event == zmq.EVENT_HANDSHAKE_SUCCEEDED


def test_only_who_can_read_the_file_can_control_the_daemon(context, cleanup, scratch):
    server = ControlServer(context, scratch / "control", cleanup)
    with ThreadPoolExecutor() as aside:
        answer = aside.submit(Control(server.path, timeout_s=100).reload)
        server.answer_one(lambda request: {"asked": [request.request]})
    assert answer.result() == {"asked": ["reload"]}
    address = json.loads(server.path.read_text())
    assert address["endpoint"].startswith("tcp://127.0.0.1:")
    assert server.path.stat().st_mode & 0o077 == 0
    keys = address["server_key"].encode(), zmq.curve_keypair()[0], None
    assert [is_admitted(address["endpoint"], key) for key in keys] == [True, False, False]


def test_a_killed_daemons_file_is_replaced_but_not_a_live_ones_nor_a_document(context, cleanup, scratch):
    ControlServer(context, scratch / "control", cleanup)
    with pytest.raises(AddressInUse):
        ControlServer(context, scratch / "control", cleanup)
    ControlServer(context, shutil.copy(scratch / "control", scratch / "stale"), cleanup)
    assert (scratch / "stale").read_text() != (scratch / "control").read_text()
    (scratch / "notes.json").write_text("[1]")
    with pytest.raises(InputError, match="is not a socket"):
        ControlServer(context, scratch / "notes.json", cleanup)
    with pytest.raises(NoAnswer):
        Control(scratch / "notes.json").status()


def test_the_page_reads_an_encrypted_daemon_while_unlisted_clients_cannot(context, cleanup, scratch):
    publisher, (public, secret) = Publisher(context, cleanup), zmq.curve_keypair()
    endpoint = publisher.bind("tcp://127.0.0.1:*", CurveKeys(public, secret, frozenset()))
    with subscriber_socket(publisher.bind_for_page(scratch / "messages"), ["status"]):
        assert publisher.socket.recv() == b"\x01status"
    assert not is_admitted(endpoint, public, zmq.SUB)


def test_ipc_is_refused_with_what_to_use_instead(context, cleanup, scratch):
    with pytest.raises(InputError, match="use one such as tcp://"):
        Publisher(context, cleanup).bind(f"ipc://{scratch}/out", None)
    with pytest.raises(InputError, match="use one such as tcp://"):
        subscriber_socket(f"ipc://{scratch}/out", [""])
