import socket

from hypothesis import given
from hypothesis import strategies as st

from gestured.support.processes.link import Link


@given(st.lists(st.integers(0, 700_000), max_size=6))
def test_objects_of_any_size_arrive_whole_and_in_order_without_blocking(sizes):
    sender, receiver = map(Link, socket.socketpair())
    sent, received = [bytes([index]) * size for index, size in enumerate(sizes)], []
    for item in sent:
        sender.send(item)
    while sender.backlog_bytes:
        received += receiver.receive()
        sender.receive()
    sender.close()
    while not receiver.ended:
        received += receiver.receive()
    receiver.close()
    assert received == sent
