"""From a raised hand to a cursor and its presses, and from a pointing direction to a place on the screen."""
