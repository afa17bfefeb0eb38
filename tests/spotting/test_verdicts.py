"""The evidence and verifier kernels against plain numpy."""

import numpy as np
from gestured.spotting.verdicts import CLIP, GATED, LOGIT

from gestured.motion.features import as_kernel_input
from gestured.simulation import perform
from gestured.spotting.evidence import build_engine
from gestured.spotting.scanner import BATCH_FRAMES, Scanner
from tests.performances import without


def squash(ratio):
    return ratio / np.sqrt(1 + np.abs(ratio))


def plain_logit(variant, names, history, scores, layout):
    """`history` holds the rows since the stream began, and `scores` the engine's output for its last."""
    if scores[layout.score] <= variant.verifier.gate:
        return GATED
    occupancy = np.maximum(scores[layout.occupancy :][: variant.states], 0.5)
    ratios = scores[layout.ratio :][: variant.states] / occupancy
    rows = np.maximum(len(history) - 1 - np.array(variant.lags), 0)
    context = history[rows][:, [names.index(name) for name in variant.context]]
    parts = (
        [squash(scores[layout.score] / variant.states)],
        np.sqrt(occupancy),
        squash(ratios),
        context.ravel(),
    )
    net = variant.verifier
    x = np.nan_to_num((np.concatenate(parts) - net.centre) / net.scale).clip(-CLIP, CLIP)
    return net.output_bias + net.output_weights @ np.maximum(net.hidden_weights @ x + net.hidden_biases, 0)


def test_logits_match_a_plain_network(bundled):
    variants = [variant for model in bundled.values() for variant in model.variants]
    t, points = as_kernel_input(without(perform(4, 9, everyday=0), "left_elbow").recording)
    scanner = Scanner(variants, steps=1)
    scanner.scan(t[:BATCH_FRAMES], points[:BATCH_FRAMES], 0.0)
    names, rows = scanner.features.names, scanner.rows[scanner.first : scanner.end]
    engine, _ = build_engine(variants, names)
    lanes = list(zip(variants, engine.lanes, strict=True))
    expected = np.array(
        [
            [
                plain_logit(variant, names, rows[: row + 1], scores[:, lane], engine.layout)
                for variant, lane in lanes
            ]
            for row, scores in enumerate(engine.push(rows))
        ]
    )
    assert (expected > 0).any()
    np.testing.assert_allclose(scanner.verdicts[: len(rows), :, LOGIT], expected, atol=2e-3)
