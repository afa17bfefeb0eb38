"""A tracker on a pseudo-terminal, which the driver cannot tell from a serial port.

It shares no command and no layout with the driver, so that one mistake cannot hide in both.
"""
