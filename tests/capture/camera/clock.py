"""A clock for emulated cameras, which moves only while their reader waits for them.

The reader and the cameras' threads take turns. So a test sees the same pictures at the same times however
busy the machine is, and no wait takes real time.
"""

import threading
from contextlib import nullcontext
from types import SimpleNamespace


class Clock:
    """Stands in for the module `time`, and has a stand-in for `threading`."""

    def __init__(self):
        self._now = 1000.0
        #: For each thread that waits: until when, for what, and the semaphore that gives it its turn.
        self._waiting = {}
        self._readers_turn = threading.Semaphore(0)
        self.threading = SimpleNamespace(
            Thread=lambda target, **_: _Thread(self, target),
            Event=lambda: _Event(self),
            Condition=lambda: _Condition(self),
        )

    def monotonic(self):
        return self._now

    def sleep(self, duration_s):
        self.wait_for(lambda: False, duration_s)

    def wait_for(self, condition, timeout_s):
        end, thread = self._now + timeout_s, threading.current_thread()
        if isinstance(thread, _Thread):
            self._waiting[thread] = end, condition
            self._readers_turn.release()
            thread.turn.acquire()
        else:
            while not condition() and self._run_next(end):
                pass
        return condition()

    def _run_next(self, end):
        """Gives the thread that is due first its turn. Returns False if the clock reaches `end` instead."""
        due = {thread: self._now if ready() else at for thread, (at, ready) in self._waiting.items()}
        first = min(due, key=due.get, default=None)
        if first is None or due[first] > end:
            self._now = end
            return False
        self._now = due[first]
        del self._waiting[first]
        first.turn.release()
        self._readers_turn.acquire()
        return True


class _Thread(threading.Thread):
    def __init__(self, clock, target):
        super().__init__(daemon=True)
        self._clock, self._work, self._has_ended = clock, target, False
        self.turn = threading.Semaphore(0)

    def start(self):
        super().start()
        self._clock._readers_turn.acquire()

    def run(self):
        try:
            self._clock.sleep(0)
            self._work()
        finally:
            self._has_ended = True
            self._clock._readers_turn.release()

    def join(self, timeout_s):
        if self._clock.wait_for(lambda: self._has_ended, timeout_s):
            super().join()


class _Event(threading.Event):
    def __init__(self, clock):
        super().__init__()
        self._clock = clock

    def wait(self, timeout_s):
        return self._clock.wait_for(self.is_set, timeout_s)


class _Condition(nullcontext):
    """Threads that take turns need no lock, and the clock looks at every condition after each turn."""

    def __init__(self, clock):
        super().__init__()
        self.wait_for = clock.wait_for

    def notify(self):
        pass
