"""Checks that frames are in our units, axes and clock, from a tracker that is level."""
