"""Hidden Markov models whose emissions may depend on a parameter θ: arrays in, arrays out.

Shapes are written with N states, D features, d parameters, T frames and K sequences.

- `estimators` and `base_estimator` are what users call, and `sequences` converts the data that they bring.
- `em` trains a `chain` from an `initialisation`, `selection` chooses its size, and `theta_search` finds θ.
- A chain is `dynamics` and one family of `emissions`: `linear`, `neural`, `categorical` or `symbols`.
- A family turns a `batch` of frames into `evidence`, on which `inference` filters, smooths and decodes.
"""
