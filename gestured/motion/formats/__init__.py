"""The files that other programs write, one module to a format."""
