"""From a pointing direction to a place on the screen, and from dwelling there to a selection."""
