"""The piece of a file that the reader of every format yields."""

from typing import NamedTuple

from gestured.motion.checks.diagnosis import SourceTraits
from gestured.motion.recording import Recording
from gestured.support.arrays import Ints

#: The lines, or frames, that are read at a time.
BLOCK_LINES = 2048
MAX_COORDINATE = 1e7


class Block(NamedTuple):
    """Some frames in the file's own units and axes. With no fingers, they have the rows of the body alone."""

    recording: Recording
    #: The line that each frame came from or, in a binary file, its number.
    lines: Ints
    #: How much of the file has been read.
    fraction: float
    traits: SourceTraits = SourceTraits()
