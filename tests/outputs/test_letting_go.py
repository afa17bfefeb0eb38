"""Nothing stays pressed, whatever becomes of the daemon, of an output's process or of the desktop."""

import os
import signal
from contextlib import closing

import psutil
import pytest
from pythonosc.osc_packet import OscPacket

from gestured.errors import InputError
from gestured.outputs import mouse
from gestured.protocol.stamping import Stamper
from tests.outputs.desktop import Window, cursor, xvfb
from tests.protocol.samples import status
from tests.service.harness import is_gone, wait_for


def read_until(receiver, address, ending):
    def is_it(message):
        return message.address == address and message.params[-len(ending) :] == ending

    while not any(is_it(each.message) for each in OscPacket(receiver.recv(2048)).messages):
        pass


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM], ids=lambda fate: fate.name)
def test_every_output_lets_go_when_the_daemon_goes(start, visitor, window, receiver, fate):
    address = f"127.0.0.1:{receiver.getsockname()[1]}"
    options = ["--mouse", "--tuio", address, "--osc", address, "--osc-topic", "cursor"]
    daemon = start(*options, config=visitor.config)
    visitor.approach(daemon.endpoint).raise_hand()
    visitor.drag((0.5, 0.5), (0.6, 0.5), release=False)
    wait_for(lambda: window.anything_is_down)
    read_until(receiver, "/cursor", [1, 1, 1])
    read_until(receiver, "/tuio/2Dcur", ["alive", 1])
    children = daemon.children()

    os.killpg(daemon.process.pid, fate)
    wait_for(lambda: not window.anything_is_down)
    last = {}
    while (last.get("/cursor", [])[2:], last.get("alive")) != ([0, 0, 0], ["alive"]):
        for message in (each.message for each in OscPacket(receiver.recv(2048)).messages):
            last[message.address] = last[message.params[0]] = message.params
    daemon.close()
    wait_for(lambda: all(map(is_gone, children)))
    assert "Traceback" not in daemon.log


def test_a_killed_output_is_replaced_and_its_button_released(window):
    with closing(mouse.open_output(mouse.Settings(movement="drag"))) as output:
        output.send(cursor(0.5, 0.5))
        output.send(cursor(0.5, 0.5, True))
        wait_for(lambda: window.anything_is_down)
        children = [child for child in psutil.Process().children() if not is_gone(child)]
        next(child for child in children if "mouse" in child.cmdline()).kill()
        wait_for(lambda: output.send(status(Stamper())) or not window.anything_is_down)


def test_a_message_that_has_waited_too_long_does_nothing(window):
    with closing(mouse.open_output(mouse.Settings())) as output:
        for message in (cursor(0.5, 0.5), cursor(0.5, 0.5, True), cursor(0.5, 0.5)):
            output.send(message.model_copy(update={"time": message.time - 10}))
        wait_for(lambda: output.send(cursor(0.1, 0.1)) or window.pointer == (100, 60))
    assert window.seen() == []


def test_a_desktop_that_restarts_is_driven_again(monkeypatch, caplog):
    with xvfb() as name:
        monkeypatch.setenv("DISPLAY", name)
        output = mouse.open_output(mouse.Settings(give_way_s=0))
    # Another number, since any X server that starts meanwhile may take the old one.
    with closing(output), xvfb() as name, closing(Window(name)) as window:
        monkeypatch.setenv("DISPLAY", name)
        wait_for(lambda: output.send(cursor(0.1, 0.1)) or window.pointer == (100, 60))
    assert "the mouse output has stopped: " in caplog.text


def test_a_desktop_that_cannot_be_reached_is_a_clear_error():
    with pytest.raises(InputError, match="cannot reach the desktop; check DISPLAY"):
        mouse.open_output(mouse.Settings())
