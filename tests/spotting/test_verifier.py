"""The evidence, stillness and verifier kernels against plain numpy."""

import numpy as np

from gestured.motion.features import as_kernel_input
from gestured.simulation import perform
from gestured.spotting.evidence import build_engine
from gestured.spotting.network import CLIP
from gestured.spotting.scanner import BATCH_FRAMES, Scanner
from gestured.spotting.verifier import FIRE, GATED, LENGTH, RESTLESS
from tests.performances import without


def squash(ratio):
    ratio = np.maximum(ratio, -400)
    return ratio / np.sqrt(1 + np.abs(ratio))


def is_still(stillness, columns, history):
    recent = history[-stillness.rows :, [columns[name] for name in stillness.features]]
    allowed = stillness.tolerance + stillness.noise_gain * history[-1, columns[stillness.noise]]
    return len(history) >= stillness.rows and (np.ptp(recent, axis=0) <= allowed).all()


def plain_logits(variant, columns, history, scores, layout):
    """`history` holds the rows since the stream began, and `scores` the engine's output for its last."""
    if scores[layout.reach :][variant.gate_state : variant.states].max() <= variant.gate:
        return GATED, GATED
    occupancy = np.maximum(scores[layout.occupancy :][: variant.states], 0.5)
    ratios = scores[layout.ratio :][: variant.states] / occupancy
    views = [
        history[
            np.ix_(np.maximum(len(history) - 1 - np.array(view.lags), 0), [columns[n] for n in view.features])
        ]
        for view in variant.views
    ]
    parts = (squash(scores[layout.score] / variant.states), np.sqrt(occupancy), squash(ratios), *views)
    net = variant.verifier
    x = np.nan_to_num((np.concatenate(parts, axis=None) - net.centre) / net.scale).clip(-CLIP, CLIP)
    fire, under_way = net.output_biases + net.output_weights @ np.maximum(
        net.hidden_weights @ x + net.hidden_biases, 0
    )
    hint = np.nansum([logits * history[-1, columns[name]] for name, logits in variant.hints.items()])
    fire, under_way = fire + hint, under_way + hint
    restless = variant.stillness and not is_still(variant.stillness, columns, history)
    return min(fire, RESTLESS) if restless else fire, under_way


def test_logits_match_a_plain_network(bundled):
    variants = [variant for model in bundled.values() for variant in model.variants]
    take = perform(4, 9, gestures=["point", "swipe_left"], everyday=0)
    t, points = as_kernel_input(without(take, "left_elbow").recording)
    scanner = Scanner(variants, steps=1)
    scanner.scan(t[:BATCH_FRAMES], points[:BATCH_FRAMES])
    rows = scanner.rows[scanner.first : scanner.end]
    engine, _ = build_engine(variants, scanner.columns)
    lanes = list(zip(variants, engine.lanes, strict=True))
    expected = np.array(
        [
            [
                plain_logits(v, scanner.columns, rows[: row + 1], scores[:, lane], engine.layout)
                for v, lane in lanes
            ]
            for row, scores in enumerate(engine.push(rows))
        ]
    )
    assert (expected[..., FIRE] > 0).any()
    assert (expected[..., FIRE] == RESTLESS).any()
    np.testing.assert_allclose(scanner.predictions[: len(rows), :, :LENGTH], expected, atol=2e-3)
