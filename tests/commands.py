"""Running gestured as its users do, in a process of its own."""

import sys

GESTURED = [sys.executable, "-m", "gestured"]
