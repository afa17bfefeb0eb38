"""A private channel between a process and one of its children."""

import pickle
import select
import socket
import struct
from contextlib import suppress
from threading import RLock

_LENGTH = struct.Struct("!I")
_READ_BYTES = 1 << 18
_CONGESTED_BYTES = 1 << 20


class Link:
    """Carries objects over one end of a socket pair, which no other process can reach.

    Neither sending nor receiving blocks, so a peer that freezes in the middle of an object holds nobody up.
    Any thread may send, and one may receive.
    """

    def __init__(self, end: socket.socket) -> None:
        end.setblocking(False)
        self._socket, self._sending = end, RLock()
        self._incoming, self._outgoing = bytearray(), bytearray()
        self._hanging_up = False
        #: Whether the peer has hung up or died, and everything it sent has been received.
        self.ended = False

    def fileno(self) -> int:
        return self._socket.fileno()

    @property
    def backlog_bytes(self) -> int:
        return len(self._outgoing)

    @property
    def congested(self) -> bool:
        """Whether the peer is so far behind that whatever can be spared should not be sent."""
        return len(self._outgoing) > _CONGESTED_BYTES

    def send(self, item: object) -> None:
        data = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        self._flush(_LENGTH.pack(len(data)) + data)

    def receive(self) -> list[object]:
        """The objects that have arrived whole."""
        self._flush()
        try:
            data = self._socket.recv(_READ_BYTES)
        except BlockingIOError:
            return []
        except ConnectionError:
            data = b""
        if not data:
            self.ended = True
        self._incoming += data
        items = []
        while len(self._incoming) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(self._incoming)[0]
            if len(self._incoming) < end:
                break
            items.append(pickle.loads(self._incoming[_LENGTH.size : end]))
            del self._incoming[:end]
        return items

    def wait(self, timeout_s: float) -> None:
        """Wait until there is something to receive, or room to send some of the backlog."""
        select.select([self._socket], [self._socket] if self._outgoing else [], [], max(timeout_s, 0))

    def hang_up(self) -> None:
        """End the link for the peer, once it has been sent the backlog. Receiving goes on."""
        self._hanging_up = True
        self._flush()

    def close(self) -> None:
        self._socket.close()

    def _flush(self, more: bytes = b"") -> None:
        with self._sending:
            self._outgoing += more
            try:
                if self._outgoing:
                    del self._outgoing[: self._socket.send(self._outgoing)]
            except BlockingIOError:
                pass
            except OSError:  # One side has gone or hung up.
                self._outgoing.clear()
            if self._hanging_up and not self._outgoing:
                with suppress(OSError):
                    self._socket.shutdown(socket.SHUT_WR)
