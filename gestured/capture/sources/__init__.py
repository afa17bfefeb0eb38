"""One module per source, named after its scheme: `replay.py` serves `replay:FILE`."""
