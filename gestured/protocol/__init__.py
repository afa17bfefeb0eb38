"""What a daemon says and how to listen to it. Nothing here needs numpy, numba or OpenCV."""
