"""Messages to send, and a publisher to send them from."""

from contextlib import contextmanager

import zmq

from gestured.protocol.messages import Status, encode
from gestured.spotting import events


def detection(gesture="point", **theta):
    return events.Detection(1, 1, "right", gesture, theta, 2.0, dict.fromkeys(theta, 1.0), 0.9, 1.0, 1.9)


def status(stamper, **changes):
    gesture = {"parameters": [], "holds": False, "enabled": True, "active": True, "missing": []}
    fields = {
        **dict.fromkeys(["version", "detail", "problem", "source", "publish"], ""),
        **dict.fromkeys(["uptime_s", "fps", "delay_ms", "max_delay_ms", "frames", "dropped", "restarts"], 0),
        **dict.fromkeys(["web", "t", "zone"]),
        **{"state": "ok", "present": False, "sensitivity": 0.5, "inactive": [], "screen_calibrated": False},
        "gestures": {"point": gesture | {"detections": stamper.sent["gesture.point"]}},
    }
    return stamper.stamp(Status, **fields | changes)


class Publisher:
    def __init__(self, socket):
        self.socket, self.endpoint = socket, socket.last_endpoint.decode()

    def await_client(self):
        while self.socket.recv() not in (b"\x01status", b"\x01"):
            pass
        while self.socket.poll(50):
            self.socket.recv()

    def send(self, *messages):
        for message in messages:
            self.socket.send_multipart(encode(message))


@contextmanager
def publisher(endpoint="tcp://127.0.0.1:*"):
    with zmq.Context() as context, context.socket(zmq.XPUB) as socket:
        socket.rcvtimeo, socket.linger = 20_000, 0
        socket.bind(endpoint)
        yield Publisher(socket)
