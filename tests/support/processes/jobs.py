"""Jobs for child processes, in a module that is quick to import."""

import logging
import os
import time
from pathlib import Path

from gestured.errors import InputError


def tidy_up(note: Path, link):
    """Writes down all that it was sent, once its link has ended."""
    link.send(os.getpid())
    received = []
    while not link.ended:
        link.wait(1)
        received += link.receive()
    note.write_text(str(sum(map(len, received))))


def ignore_the_link(link):
    link.send(os.getpid())
    time.sleep(1000)


def refuse(link):
    logging.getLogger("gestured.job").info("%s of θ", "100%")
    raise InputError("no such camera")


def fail(link):
    raise KeyError("oops")


def die(link):
    os._exit(3)
