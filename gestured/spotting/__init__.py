"""From the engine's scores to events."""
