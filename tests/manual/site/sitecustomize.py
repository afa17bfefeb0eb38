"""Lets each process of a `Reader` act as if it had the machine to itself."""

import os
import socket

from gestured.protocol import endpoints

# At the lowest priority, a lesson's training would wait minutes for other tests, with its daemon running.
os.nice = lambda increment: 0

# A developer's own daemon may be using the usual ports.
endpoints.DEFAULT_ENDPOINT = os.environ["MANUAL_ENDPOINT"]
endpoints.control_path.__defaults__ = (endpoints.DEFAULT_ENDPOINT,)

_PAGE_PORTS = (5580, 5581, 5590)


def _bind(self, address, bind=socket.socket.bind):
    bind(self, (address[0], 0) if isinstance(address, tuple) and address[1] in _PAGE_PORTS else address)


socket.socket.bind = _bind
