"""A made-up visitor whose frames go to a real daemon, and who steers by watching its cursor."""

import json
from itertools import count
from threading import Event, Lock, Thread

import numpy as np
import zmq

from gestured.motion.body import HAND, ROW, Frame
from gestured.motion.named_points import named_points
from gestured.protocol.messages import encode
from gestured.protocol.stamping import Stamper
from gestured.simulation import Person
from gestured.simulation.grips import GRIPS
from gestured.simulation.hand import channels, hand_points
from tests.performances import acted
from tests.postures import posture
from tests.protocol.samples import status
from tests.service.harness import wait_for

RATE_HZ = 30
#: From the right shoulder.
LOWERED, RAISED = np.array([0.02, -0.52, -0.08]), np.array([0.04, 0.0, -0.3])
#: Roughly how far the hand moves to cross the screen. Watching the cursor makes up for the rest.
SCREEN_M = np.array([0.5, -0.34])


class Visitor:
    """Each frame waits until the daemon has dealt with the last, so a busy machine changes nothing."""

    def __init__(self):
        context = zmq.Context.instance()
        self._frames, self._messages = context.socket(zmq.PUB), context.socket(zmq.SUB)
        for socket in (self._frames, self._messages):
            socket.linger = 0
        self._frames.bind("tcp://127.0.0.1:*")
        #: For the daemon. The visitor pauses while a test looks, which must be no dwell.
        self.config = (
            f'source = "zmq:{self._frames.last_endpoint.decode()}"\n'
            'capture.stale_s = 60\ncapture.hang_s = 60\nscreen.presses = ["grab"]\n'
        )
        self.cursor = None
        self._body, self._numbers = posture(0.1).points[0], count()
        self._wrist, self._grip = LOWERED, channels(GRIPS["open"], Person())
        self._turn, self._gone = Lock(), Event()
        self._waiting = Thread(target=self._wait_about, daemon=True)

    def approach(self, endpoint):
        self._messages.connect(endpoint)
        for topic in ("cursor", "frame", "status"):
            self._messages.subscribe(topic)
        wait_for(self._is_heard)
        self.pause(1.0)
        self._waiting.start()
        return self

    def close(self):
        self._gone.set()
        if self._waiting.is_alive():
            self._waiting.join()
        self._frames.close()
        self._messages.close()

    def pause(self, seconds):
        self._glide(seconds)

    def raise_hand(self):
        self._glide(0.7, wrist=RAISED)
        self.pause(1.0)
        assert self.cursor, "the raised hand has no cursor"

    def lower_hand(self):
        self._glide(0.6, wrist=LOWERED)
        self.pause(1.5)

    def steer(self, x, y):
        for seconds in (0.8, *[0.3] * 8):
            error = np.array([x - self.cursor["x"], y - self.cursor["y"]])
            if abs(error).max() < 0.004:
                return
            self._glide(seconds, wrist=self._wrist + np.append(error * SCREEN_M, 0))
            self.pause(0.2)
        raise AssertionError(f"the cursor stays at {self.cursor}, and not {x}, {y}")

    def shape(self, name):
        self._glide(0.15, grip=channels(GRIPS[name], Person()))
        self.pause(0.2)

    def click(self, x, y):
        self.steer(x, y)
        self.shape("fist")
        self.shape("open")

    def drag(self, start, end, *, release=True):
        self.steer(*start)
        self.shape("fist")
        self.steer(*end)
        if release:
            self.shape("open")

    def perform(self, gesture):
        """The simulated person stands in for the visitor, and makes it."""
        with self._turn:
            for points in acted(gesture, 1).recording.points:
                self._send(points)

    def _is_heard(self):
        """A silent source is dialled afresh every few seconds, and a frame sent just then would be lost."""
        self._frames.send_multipart(encode(status(Stamper())))
        while self._messages.poll(0):
            topic, body = self._messages.recv_multipart()
            if topic == b"status" and json.loads(body)["state"] == "ok":
                return True
        return False

    def _glide(self, seconds, wrist=None, grip=None):
        with self._turn:
            wrists = self._wrist, self._wrist if wrist is None else wrist
            grips = self._grip, self._grip if grip is None else grip
            for phase in np.linspace(0, 1, round(seconds * RATE_HZ) + 1)[1:]:
                share = phase**2 * (3 - 2 * phase)
                self._wrist, self._grip = (a + share * (b - a) for a, b in (wrists, grips))
                self._show()

    def _wait_about(self):
        """A source that falls silent is lost. Frames sent by the wall clock would differ from run to run."""
        while not self._gone.wait(0.25):
            with self._turn:
                self._frames.send_multipart(encode(status(Stamper())))

    def _show(self):
        points, shoulder = self._body.copy(), self._body[ROW["right_shoulder"]]
        upright = np.array([[0.0, 0.94, -0.34]])
        hand = hand_points(self._grip[None], Person(), "right", upright)[0]
        points[list(HAND["right"])] = shoulder + self._wrist + hand
        # The elbow hangs below the line from shoulder to wrist, as far as bones of 0.28 m let it.
        along = self._wrist / np.linalg.norm(self._wrist)
        below = np.cross(along, np.cross([0.2, -1, 0.3], along))
        sag = np.sqrt(max(0.28**2 - self._wrist @ self._wrist / 4, 0))
        points[ROW["right_elbow"]] = shoulder + self._wrist / 2 + sag * below / np.linalg.norm(below)
        self._send(points)

    def _send(self, points):
        t = next(self._numbers) / RATE_HZ
        self._frames.send_multipart(
            [b"frame", json.dumps({"t": t, "points": named_points(Frame(t, points))}).encode()]
        )
        while not self._gone.is_set():
            if self._messages.poll(100):
                topic, body = self._messages.recv_multipart()
                if topic == b"frame":
                    return
                if topic == b"cursor":
                    self.cursor = (cursor := json.loads(body))["visible"] and cursor
