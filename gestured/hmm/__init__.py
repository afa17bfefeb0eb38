"""Hidden Markov models whose emissions may depend on a parameter θ: arrays in, arrays out.

Shapes are written with N states, D features, d parameters, T frames and K sequences.
"""
