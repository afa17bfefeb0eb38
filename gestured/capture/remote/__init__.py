"""Frames that come over ZeroMQ from another program or machine."""
