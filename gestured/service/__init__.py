"""The daemon: capture, recognition, publishing and control, under supervision."""
