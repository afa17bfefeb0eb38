"""A private channel between the daemon and one of its children."""

import pickle
import select
import socket
import struct

_LENGTH = struct.Struct("!I")
_READ_BYTES = 1 << 18


class Link:
    """Carries objects over one end of a socket pair, which no other process can reach.

    Neither sending nor receiving blocks, so a peer that freezes in the middle of an object holds nobody up.
    """

    def __init__(self, end: socket.socket) -> None:
        end.setblocking(False)
        self._socket = end
        self._incoming, self._outgoing = bytearray(), bytearray()
        #: Whether the peer has gone and everything it sent has been received.
        self.ended = False

    def fileno(self) -> int:
        return self._socket.fileno()

    @property
    def backlog_bytes(self) -> int:
        return len(self._outgoing)

    def send(self, item: object) -> None:
        data = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        self._outgoing += _LENGTH.pack(len(data)) + data
        self._flush()

    def receive(self) -> list[object]:
        """The objects that have arrived whole."""
        self._flush()
        try:
            data = self._socket.recv(_READ_BYTES)
        except BlockingIOError:
            return []
        except ConnectionError:
            data = b""
        self.ended = not data
        self._incoming += data
        items = []
        while len(self._incoming) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(self._incoming)[0]
            if len(self._incoming) < end:
                break
            items.append(pickle.loads(self._incoming[_LENGTH.size : end]))
            del self._incoming[:end]
        return items

    def wait(self, timeout_s: float | None) -> None:
        """Until there is something to receive, or room for some of the backlog."""
        select.select([self._socket], [self._socket] if self._outgoing else [], [], timeout_s)

    def drain(self) -> None:
        """Wait until the peer has taken the backlog."""
        while self._outgoing:
            select.select([], [self._socket], [])
            self._flush()

    def close(self) -> None:
        self._socket.close()

    def _flush(self) -> None:
        try:
            if self._outgoing:
                del self._outgoing[: self._socket.send(self._outgoing)]
        except BlockingIOError:
            pass
        except ConnectionError:
            self._outgoing.clear()
