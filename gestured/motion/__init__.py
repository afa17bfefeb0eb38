"""Frames, recordings, labels and features."""
