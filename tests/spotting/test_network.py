"""The fixed-point network against plain numpy, at sizes and values that no trained model has."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gestured.engine.grids import Arena, contents
from gestured.jit import realtime_kernel
from gestured.model.model import Verifier
from gestured.spotting.network import CLIP, NETWORK_FIELDS, logits, pack, room_for_evidence


@realtime_kernel
def first_logits(memory, records, evidence):
    return logits(memory, records[0], evidence)


@given(st.integers(1, 90), st.integers(1, 40), st.sampled_from([0.0, 1e-6, 1.0, 1e6]), st.booleans())
def test_no_size_or_scale_overflows_or_is_rounded_away(inputs, hidden, scale, worst):
    rng = np.random.default_rng([inputs, hidden])
    weights = scale * (np.ones((hidden, inputs)) if worst else rng.normal(size=(hidden, inputs)))
    x = np.full(inputs, np.inf) if worst else rng.choice([*rng.normal(0, 3, 9), np.nan], inputs)
    outputs = rng.uniform(-1, 1, (2, hidden))
    net = Verifier(
        centre=np.zeros(inputs),
        scale=np.ones(inputs),
        hidden_weights=weights,
        hidden_biases=np.zeros(hidden),
        output_weights=outputs,
        output_biases=np.zeros(2),
    )
    arena = Arena()
    records = np.array([pack(arena, net, room_for_evidence(arena, inputs))], NETWORK_FIELDS)
    memory = arena.memory()
    evidence = contents(memory, records[0]["evidence"]).ravel()
    evidence[:inputs] = x

    expected = outputs @ np.maximum(weights @ np.nan_to_num(x).clip(-CLIP, CLIP), 0)
    # A weight is one of at least 8,000 steps, and rounding it moves it by half of one.
    largest = CLIP * inputs * np.abs(outputs) @ np.abs(weights).max(axis=1)
    assert (np.abs(first_logits(memory, records, evidence) - expected) <= largest / 8000).all()
