"""Stopping a command that runs until it is told to."""

import signal


def interrupt_on_signals() -> None:
    """Raise `KeyboardInterrupt` on SIGTERM, and on SIGINT even in a background job, which ignores it."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
