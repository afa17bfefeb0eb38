"""Plumbing that knows nothing of gestures: array types, files, plug-ins, progress and child processes."""
