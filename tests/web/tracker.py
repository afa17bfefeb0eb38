"""A tracker that plays recordings to a real daemon, and whose clock stands still in between."""

import json
from threading import Event, Lock, Thread

import numpy as np
import zmq

from gestured.motion.body import no_points
from gestured.motion.named_points import named_points
from gestured.motion.recording import Recording
from gestured.protocol.messages import encode
from gestured.protocol.stamping import Stamper
from tests.protocol.samples import status

_CHUNK = 120


class Tracker:
    """The daemon gets the same frames however busy the machine, and a test may look at leisure."""

    def __init__(self):
        self._socket = zmq.Context.instance().socket(zmq.PUB)
        self._socket.linger = 0
        self._socket.bind("tcp://127.0.0.1:*")
        endpoint = self._socket.last_endpoint.decode()
        self.config = f'source = "zmq:{endpoint}"\n'
        self.t, self._state = 0.0, "ok"
        self._turn, self._closed = Lock(), Event()
        self._beating = Thread(target=self._beat, daemon=True)
        self._beating.start()

    def serve(self, daemon):
        self.daemon, self._heard = daemon, daemon.subscribe("scores", "status")
        self._heard.next("status", state="ok")
        return self

    def close(self):
        self._closed.set()
        self._beating.join()
        self._socket.close()

    def play(self, recording):
        """Returns once the daemon has published everything about it. The last scores are the last frame's."""
        frames = list(Recording(recording.t - recording.t[0] + self.t + 1 / 30, recording.points))
        chunks = [frames[:-1][at : at + _CHUNK] for at in range(0, len(frames) - 1, _CHUNK)]
        for chunk in (*chunks, frames[-1:]):
            with self._turn:
                for frame in chunk:
                    body = {"t": frame.t, "points": named_points(frame)}
                    self._socket.send_multipart([b"frame", json.dumps(body).encode()])
            self.t = chunk[-1].t
            self._heard.next("scores", where=lambda scores: scores["t"] > self.t - 1e-6)
        self._last = frames[-1].points

    def stay(self, seconds, points=None):
        t = np.arange(round(30 * seconds)) / 30
        self.play(Recording(t, np.repeat([self._last if points is None else points], len(t), axis=0)))

    def empty_room(self):
        self.stay(1.5, no_points())

    def unplug(self):
        self._become("lost")

    def plug_in(self):
        self._become("ok")

    def _become(self, state):
        self._state = state
        self.daemon.status_when(lambda status: status.state == state)

    def _beat(self):
        """As another daemon would, which is what keeps a source with no frames from counting as lost."""
        stamper = Stamper()
        while not self._closed.wait(0.1):
            with self._turn:
                self._socket.send_multipart(encode(status(stamper, state=self._state)))
