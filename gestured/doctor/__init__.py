"""Finding what keeps an installation from working, and saying how to fix it."""
