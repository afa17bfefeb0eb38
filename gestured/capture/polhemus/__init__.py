"""Polhemus FASTRAK, PATRIOT and LIBERTY trackers on a serial line, and an emulator of them.

Bytes pass from `line` through `records` and `tracking` to become frames. `handshake` sets the tracker up
first, and `driver` does all of it again whenever the tracker is lost.
"""
