"""Real-time gesture recognition with parametric hidden Markov models."""
