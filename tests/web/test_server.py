"""The server and its guards, without a browser."""

import asyncio
import json
import shutil
import socket
import subprocess
import sys
import tomllib
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote, urlsplit

import aiohttp
import pytest
import zmq
from pydantic import ValidationError

from gestured.bundled_files import BUNDLED_CONFIG
from gestured.protocol.messages import Note, decode, encode
from gestured.protocol.stamping import Stamper
from gestured.teaching.lesson import Lesson
from gestured.web.settings import WebSettings
from tests.service.harness import START_S, gestured, wait_for
from tests.teaching.seeding import saved_lesson
from tests.web.conftest import KIOSK, app_url

APP = "http://127.0.0.1:8000"
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def request(daemon, path, body=None, **headers):
    """The status and the body. A POST comes from the page's own origin unless another is given."""
    connection = HTTPConnection(daemon.address, timeout=START_S)
    headers = ({} if body is None else {"Origin": f"http://{daemon.address}"}) | headers
    headers = {name: value for name, value in headers.items() if value is not None}
    text = body if isinstance(body, str | None) else json.dumps(body)
    connection.request("GET" if body is None else "POST", path, text, headers)
    with connection.getresponse() as response:
        answer = response.status, "" if response.status == 101 else response.read().decode()
    connection.close()
    return answer


def read_events(daemon, query, until):
    async def read():
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{daemon.url}events{query}") as events,
        ):
            messages = [await events.receive_json(timeout=START_S)]
            while not until(messages):
                messages.append(await events.receive_json(timeout=START_S))
            return messages

    return asyncio.run(read())


def test_only_known_hosts_and_origins_get_in_and_a_listed_origin_may_only_read(serve):
    daemon = serve(config=f'web.origins = ["{APP}"]\nweb.hosts = ["kiosk.test"]')
    port = daemon.address.rpartition(":")[2]

    def handshake(**headers):
        return request(daemon, "/events", **HANDSHAKE, **headers)[0]

    assert {handshake(Origin=origin) for origin in (None, f"http://{daemon.address}", APP)} == {101}
    for name in ("localhost", "kiosk.test"):
        assert handshake(Host=f"{name}:{port}", Origin=f"http://{name}:{port}") == 101
    for origin in ("http://other.test", "null", "", "http://127.0.0.1:8001", f"{APP}0", f"{APP}.other.test"):
        assert handshake(Origin=origin) == 403, origin
    for host in (f"other.test:{port}", f"localhost.other.test:{port}", "[", ""):
        assert handshake(Host=host, Origin=f"http://{host}") == 403, host
        assert request(daemon, "/", Host=host)[0] == 403, host

    for origin in (APP, "http://other.test", None):
        for path in ("perform", "sensitivity", "snapshot", "screen/forget", "lessons", "lessons/x/train"):
            assert request(daemon, f"/api/{path}", {"value": 0.9}, Origin=origin)[0] == 403, (origin, path)
    assert request(daemon, "/api/teaching", Origin=APP)[0] == 403
    assert daemon.control.status().sensitivity == 0.5
    assert request(daemon, "/api/sensitivity", {"value": 0.9})[0] == 200
    assert daemon.control.status().sensitivity == 0.9


@pytest.mark.parametrize(
    "origin", ["*", "null", "localhost:8000", "http://localhost:8000/app", "http://*.test"]
)
def test_an_origin_that_could_never_match_or_matches_anyone_is_refused(origin):
    with pytest.raises(ValidationError):
        WebSettings(origins=[origin])


def test_bad_requests_are_refused_with_a_reason_and_write_nothing(serve, scratch):
    daemon = serve()
    for name in ("../x", "<b>x</b>", "a/b", "a.b", "", "x" * 1000, "nul"):
        status, body = request(daemon, "/api/lessons", {"name": name})
        assert (status, "name" in json.loads(body)["error"]) == (400, True), name
    for path, body in [
        ("lessons/..%2Fx/train", {}),
        ("lessons/absent/train", {}),
        ("lessons", "{"),
        ("lessons", "[" * 60_000),
        ("perform", {"gesture": "fly"}),
        ("enable", {"gesture": "fly", "on": True}),
        ("sensitivity", '{"value": NaN}'),
        ("sensitivity", {"value": 7}),
        ("screen", {"width_m": 0, "height_m": 1}),
        ("preview", {}),
    ]:
        status, answer = request(daemon, f"/api/{path}", body)
        assert (status, bool(json.loads(answer)["error"])) == (400, True), path
    assert request(daemon, "/api/lessons", " " * 70_000)[0] == 413
    assert request(daemon, "/static/..%2Fserver.py")[0] in (403, 404)
    assert not (scratch / "data").exists()
    assert "Traceback" not in daemon.log


def test_a_bundled_gesture_and_a_calibration_are_not_replaced_unasked(serve, scratch):
    sample = Path(__file__).parents[1] / "samples" / "screen-v1.json"
    daemon = serve(config=f'screen.file = "{shutil.copy(sample, scratch)}"')
    takes = saved_lesson(scratch / "data/gestured/takes", Lesson(name="point"), ("wave",) * 4)
    assert request(daemon, "/api/lessons/point/train", {})[0] == 409
    assert "have changed" in request(daemon, "/api/lessons/point/train", {"revision": "unseen"})[1]
    takes.keep("take_001.csv", False)
    assert "at least 4" in request(daemon, "/api/lessons/point/train", {"answers": ["replace"]})[1]
    assert request(daemon, "/api/screen", {"width_m": 1, "height_m": 1})[0] == 409
    assert not (scratch / "data/gestured/models").exists()


def test_the_kiosk_configuration_has_no_teaching_and_no_setup(serve):
    kiosk = tomllib.loads((BUNDLED_CONFIG / "kiosk.toml").read_text())["web"]
    daemon = serve(config="".join(f"web.{key} = {json.dumps(kiosk[key])}\n" for key in ("teaching", "setup")))
    setup = ("enable", "sensitivity", "snapshot", "screen", "screen/forget", "preview", "perform", "carry")
    for path in ("lessons", "gestures/x/remove", "lessons/x/train", *setup):
        assert request(daemon, f"/api/{path}", {"name": "x"})[0] == 404, path
    assert request(daemon, "/")[0] == 200


def test_the_websocket_greets_and_sends_the_published_objects_with_their_topic(serve):
    daemon = serve(auto=True, speed=6)
    subscriber = daemon.subscribe("gesture.", "status")
    subscriber.next("status")
    messages = read_events(daemon, "", until=lambda seen: seen[-1]["topic"].startswith("gesture."))
    assert {"status", "presence", "frame"} <= {message["topic"] for message in messages}
    assert subscriber.next("gesture.", id=messages[-1]["id"]) == messages[-1]
    for message in messages:
        decode([message.pop("topic").encode(), json.dumps(message).encode()])

    narrowed = read_events(
        daemon, "?topics=gesture,presence&gestures=size,swipe", lambda seen: "id" in seen[-1]
    )
    assert {message["topic"] for message in narrowed} == {"presence", "gesture.size"}


def test_a_stalled_reader_is_dropped_and_the_others_miss_nothing(serve):
    daemon = serve(auto=True, speed=10, rate_hz=30)
    host, port = daemon.address.split(":")
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        stalled.connect((host, int(port)))
        lines = "".join(
            f"{name}: {value}\r\n" for name, value in (HANDSHAKE | {"Host": daemon.address}).items()
        )
        stalled.sendall(f"GET /events HTTP/1.1\r\n{lines}\r\n".encode())
        assert stalled.recv(12) == b"HTTP/1.1 101"
        server = daemon.child("page")

        def dropped(_):
            return all(end.raddr != stalled.getsockname() for end in server.net_connections("tcp"))

        detections = read_events(daemon, "?topics=gesture", until=dropped)
    for topic in {found["topic"] for found in detections}:
        numbers = [found["seq"] for found in detections if found["topic"] == topic]
        assert numbers == list(range(numbers[0], numbers[-1] + 1))
    assert len(detections) > 5
    assert "Traceback" not in daemon.log


SERVER_ALONE = f"""
import asyncio, sys
from gestured.web.server import serve
from gestured.web.settings import PageSetup, WebSettings
settings = WebSettings(listen="127.0.0.1:0", origins=["{APP}"], app=sys.argv[2], app_listen="127.0.0.1:0")
async def attend(addresses):
    print(*("http://" + str(address) for address in addresses.values()))
    await asyncio.to_thread(sys.stdin.read)
serve(PageSetup(settings, messages=sys.argv[1], control_path="", models=None, screen_file=None), attend)
"""


def test_camera_pictures_reach_only_the_own_page():
    async def first_topic(url, origin):
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{url}/events", origin=origin) as events,
        ):
            while await asyncio.to_thread(camera.recv) != b"\x01":
                pass
            for topic in ("preview", "zone"):
                camera.send_multipart(encode(Stamper().stamp(Note, note=topic)))
            return (await events.receive_json(timeout=START_S))["topic"]

    with zmq.Context.instance().socket(zmq.XPUB) as camera:
        camera.linger, camera.xpub_verbose, camera.rcvtimeo = 0, 1, 1000 * START_S
        camera.bind("tcp://127.0.0.1:*")
        command = [sys.executable, "-uc", SERVER_ALONE, camera.last_endpoint, KIOSK]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            try:
                own, app = server.stdout.readline().split()
                firsts = [asyncio.run(first_topic(own, origin)) for origin in (own, APP, None)]
                firsts.append(asyncio.run(first_topic(app, app)))
            finally:
                server.stdin.close()
    assert (firsts, server.returncode) == (["preview", "zone", "zone", "zone"], 0)


def test_an_app_is_served_its_files_and_messages_and_has_none_of_the_pages_rights(serve, scratch):
    folder = scratch / "app"
    for name in ("index.html", "más info/index.html", "empty/other.txt", ".env", ".git/config", "../beside"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    (folder / "link").symlink_to(scratch / "beside")
    daemon = serve("--app", folder, config='web.app_listen = "127.0.0.1:0"')
    app = SimpleNamespace(address=urlsplit(app_url(daemon)).netloc)

    assert request(app, "/?x=1") == (200, "index.html")
    assert request(app, "/m%C3%A1s%20info/") == (200, "más info/index.html")
    assert request(app, "/m%C3%A1s%20info")[0] == 302
    for path in ("empty/", ".env", ".git/config", "link", "../beside", "..%2Fbeside", "%00", "x" * 500):
        assert request(app, f"/{path}")[0] == 404, path
    assert request(app, f"/{quote(str(scratch / 'beside'), safe='')}")[0] == 404
    assert request(app, "/", Host="other.test")[0] == request(app, "/", Origin=APP)[0] == 403
    for site in (app, daemon):
        assert "gestured:" in request(site, "/gestured.js")[1]
        assert "declare namespace" in request(site, "/gestured.d.ts")[1]

    origin = f"http://{app.address}"
    assert request(app, "/events", **HANDSHAKE, Origin=origin)[0] == 101
    assert request(app, "/api/sensitivity", {"value": 0.9})[0] == 405
    assert request(daemon, "/api/sensitivity", {"value": 0.9}, Origin=origin)[0] == 403
    assert request(daemon, "/events", **HANDSHAKE, Origin=APP)[0] == 403
    wait_for(lambda: f"a page from '{APP}' was refused" in daemon.log)

    # A reload that the server refuses leaves the page and the app where they were.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        daemon.configure(f'web.app_listen = "127.0.0.1:{taken.getsockname()[1]}"')
        daemon.control.reload()
        status = daemon.status_when(lambda status: status.problem and status.web)
    assert (status.web, "cannot serve the app" in status.problem) == (daemon.url, True)
    assert request(app, "/") == (200, "index.html")
    assert "Traceback" not in daemon.log


def test_an_app_without_an_index_is_a_clear_error(scratch):
    result = gestured("run", "--publish", f"ipc://{scratch}/out", "--app", scratch / "none", "--duration", 30)
    assert (result.returncode, "not a folder with a readable index.html" in result.stderr) == (2, True)


def test_a_port_that_is_taken_is_a_clear_error(scratch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        result = gestured("run", "--publish", f"ipc://{scratch}/out", "--web", address, "--duration", 30)
    assert result.returncode == 2
    assert f"cannot serve the page on {address}" in result.stderr


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_the_node_example_prints_gestures(serve, scratch):
    daemon = serve(auto=True, speed=6)
    example = Path(__file__).parents[2] / "examples" / "node_client.mjs"
    major = int(subprocess.check_output(["node", "-p", "parseInt(process.versions.node)"]))
    flags = ["--experimental-websocket"] if major < 22 else []
    printed = scratch / "printed"
    with (
        printed.open("w") as out,
        subprocess.Popen(["node", *flags, example, f"ws://{daemon.address}"], stdout=out) as node,
    ):
        try:
            wait_for(lambda: 'size {"size_m":0.' in printed.read_text())
        finally:
            node.kill()
