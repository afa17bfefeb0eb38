"""Real-time gesture recognition with parametric hidden Markov models.

The names are listed in __init__.pyi. Each is imported on first use,
so that a subscriber never loads numba or OpenCV.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
