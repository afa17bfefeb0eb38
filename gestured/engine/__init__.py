"""Scores the newest frames against many models at once. See docs/architecture.md#the-engine."""

from gestured.engine.engine import Engine
from gestured.engine.track import WINDOW, Layout, Track

__all__ = ["WINDOW", "Engine", "Layout", "Track"]
