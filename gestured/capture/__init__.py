"""Sources of frames: cameras, trackers, files and the simulator."""
