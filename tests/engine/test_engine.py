import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gestured.engine import WINDOW, Engine, Track
from gestured.engine.neural import CATCH_UP_STEPS, RESTART_FRAMES
from gestured.engine.track import IMPOSSIBLE
from gestured.errors import InputError
from gestured.hmm import em
from gestured.hmm.background import Background, fit_background
from gestured.hmm.chain import Chain
from gestured.hmm.linear import LinearGaussian
from gestured.hmm.neural import NeuralGaussian
from tests.engine.examples import COLUMNS, KINDS, noise_rows, performance, random_theta, random_track
from tests.engine.reference import Window, score_window, window_frames

quick = settings(max_examples=20, deadline=None, derandomize=True, database=None)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def mixed_tracks(rng, count, kinds=KINDS):
    tracks = []
    for kind in rng.choice(kinds, count):
        shape = {
            "states": rng.integers(1, 21),
            "features": rng.integers(1, 5 if kind == "categorical" else 31),
            "parameters": rng.integers(int(kind == "neural"), 4),
            "stride": rng.integers(1, 4),
            "components": rng.integers(1, 12),
            "hidden": rng.integers(4, 12),
        }
        tracks.append(random_track(rng, kind, **shape))
    return tracks


def stream(rng, tracks):
    performances = [performance(rng, track, random_theta(rng, track)) for track in tracks]
    return np.concatenate([noise_rows(rng, 10), *performances])


def read(engine, scores, tracks, index):
    """One track's part of `scores` (…, rows, lanes)."""
    layout, own = engine.layout, scores[..., engine.lanes[index]].astype(float)
    states, _, parameters = tracks[index].chain.emissions.shape
    per_state = [own[..., row : row + states] for row in (layout.occupancy, layout.ratio, layout.reach)]
    return Window(own[..., layout.score], own[..., layout.theta : layout.theta + parameters], *per_state)


def assert_matches_reference(tracks, features, rows, steps=1):
    """Compare at each of `rows`, starting the reference from the θ that the engine carried into it."""
    engine = Engine(tracks, steps)
    scores = engine.push(features)
    for index, track in enumerate(tracks):
        for row in rows:
            before, found = (read(engine, scores[at], tracks, index) for at in (row - 1, row))
            due = track.chain.emissions.kind == "neural" and row % (RESTART_FRAMES * track.stride) == 0
            theta = track.chain.bounds.mean(axis=1) if due and before.score < 0 else before.theta
            expected = score_window(
                track, window_frames(track, features[: row + 1]), theta, steps + due * CATCH_UP_STEPS
            )
            np.testing.assert_allclose(
                found.reach, np.maximum(expected.reach, IMPOSSIBLE), rtol=1e-4, atol=5e-3
            )
            assert found.score == found.reach[-1]
            np.testing.assert_allclose(found.occupancy, expected.occupancy, atol=5e-3)
            np.testing.assert_allclose(found.ratio, expected.ratio, rtol=2e-3, atol=0.05)
            if track.chain.emissions.shape[1] > 1:  # One feature can leave a direction of θ undetermined.
                assert np.all(abs(found.theta - expected.theta) <= 2e-3 * np.ptp(track.chain.bounds, axis=1))


@quick
@given(seed=st.integers(0, 10_000))
def test_any_mixture_of_tracks_matches_the_reference(seed):
    rng = np.random.default_rng(seed)
    tracks = mixed_tracks(rng, 5)
    features = stream(rng, tracks)
    features[rng.integers(len(features)), rng.integers(COLUMNS, size=3)] = np.nan
    assert_matches_reference(tracks, features, [*rng.integers(1, len(features), 4), len(features) - 1])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("steps", [1, 3])
def test_every_row_matches_the_reference_as_the_window_fills_and_wraps(rng, kind, steps):
    tracks = [random_track(rng, kind, stride=2)]
    assert_matches_reference(tracks, stream(rng, tracks * 2), range(1, 100), steps)


def test_more_tracks_than_lanes_each_match_the_reference(rng):
    tracks = [random_track(rng, states=states % 7 + 2) for states in range(35)]
    assert sorted(Engine(tracks).lanes) == list(range(35))
    assert_matches_reference(tracks, stream(rng, tracks[:2]), [57])


def test_a_chain_as_long_as_the_window_matches_the_reference(rng):
    tracks = [random_track(rng, states=WINDOW)]
    assert_matches_reference(
        tracks, performance(rng, tracks[0], random_theta(rng, tracks[0]), 40), [28, 29, 39]
    )


def with_emissions(track, **changes):
    return replace(track, chain=replace(track.chain, emissions=replace(track.chain.emissions, **changes)))


@pytest.mark.parametrize("parameters", [2, 3, 5])
def test_correlated_parameters_stop_at_the_best_point_of_their_bounds(rng, parameters):
    track = random_track(rng, parameters=parameters)
    half_range = np.ptp(track.chain.bounds, axis=1) / 2
    slopes = (rng.normal(size=(8, 6, 1)) + rng.normal(0, 0.3, (8, 6, parameters))) / half_range
    track = with_emissions(track, slopes=slopes, means=-slopes @ track.chain.bounds.mean(axis=1))
    outside = track.chain.bounds.mean(axis=1) + half_range * rng.uniform(-3, 3, (6, parameters))
    features = np.concatenate([performance(rng, track, theta) for theta in outside])
    assert_matches_reference([track], features, range(11, len(features), 12))


def test_sharp_states_far_from_the_origin_keep_their_precision(rng):
    track = random_track(rng)
    track = with_emissions(track, covariances=track.chain.emissions.covariances * 1e-4)
    features = np.concatenate([performance(rng, track, track.chain.bounds[:, 1], 30)] * 2)
    engine = Engine([track], steps=10)
    found = read(engine, engine.push(features)[-1], [track], 0)
    expected = score_window(track, window_frames(track, features), found.theta)
    assert found.score == pytest.approx(expected.score, abs=0.01)
    assert found.score > 500


@pytest.mark.parametrize("kind", ["linear", "neural"])
def test_one_carried_step_tracks_full_convergence(rng, kind):
    truth = random_track(rng, kind)
    truth = with_emissions(truth, covariances=truth.chain.emissions.covariances / 10)
    thetas = np.array([random_theta(rng, truth) for _ in range(90)])
    takes = [performance(rng, truth, theta, rng.integers(18, 30)) for theta in thetas]
    seen = [take[:, list(truth.columns)] for take in takes]
    chain = em.fit(seen[:60], thetas[:60], kind=kind, states=8)
    background = fit_background(np.concatenate([*seen, rng.normal(size=(2000, 6))]), chain.emissions)
    tracks = [replace(truth, chain=chain, background=background)]
    pieces = [np.concatenate([noise_rows(rng, 15), take]) for take in takes[60:]]
    ends, features = np.cumsum([len(piece) for piece in pieces]) - 1, np.concatenate(pieces)

    engines = Engine(tracks, steps=1), Engine(tracks, steps=30)
    one, many = (read(engine, engine.push(features)[ends], tracks, 0) for engine in engines)

    assert many.score.min() > 30
    # A single step's score is taken before θ has moved to suit the newest frame, so it falls a little short.
    shortfall = 1 - one.score / many.score
    assert -1e-4 < shortfall.min() <= np.median(shortfall) < 0.005
    assert shortfall.max() < 0.1
    assert (abs(one.theta - many.theta) / np.ptp(chain.bounds, axis=1)).max() < 0.005
    assert (abs(one.theta - thetas[60:]) / np.ptp(chain.bounds, axis=1)).mean() < 0.03


def test_a_neural_track_escapes_a_local_maximum_that_other_movement_left_it_in():
    # The second feature falls from 2 at θ = −1 into a valley, then rises to 4. The first barely follows θ.
    inputs, biases, outputs = [[[1.0], [10.0], [-10.0]]], [[0.0, 0.0, -7.0]], [[[0.01, 0, 0], [0, 4, 2]]]
    emissions = NeuralGaussian(inputs, biases, outputs, [[0.0, 0.0]], [np.eye(2) / 100])
    background = Background([1.0], LinearGaussian([[0.0, 3.0]], np.zeros((1, 2, 0)), [np.diag([1e12, 1])]))
    engine = Engine([Track(Chain([1.0], [[1.0]], emissions, [[-1.0, 1.0]], True), background, (0, 1), 1)])
    assert engine.push(np.tile([-1e4, 1.9], (7, 1)))[-1, engine.layout.theta, 0] == -1

    score, theta = engine.push(np.tile([0.0, 3.0], (30, 1)))[-1, :2, 0]

    assert score > 0
    assert emissions.mean(np.array([theta]))[0, 1] == pytest.approx(3.0, abs=0.01)


@quick
@given(cuts=st.lists(st.integers(0, 120), max_size=12))
def test_results_do_not_depend_on_how_rows_are_split(cuts):
    rng = np.random.default_rng(1)
    tracks = mixed_tracks(rng, 6)
    features, engine = stream(rng, tracks), Engine(tracks)
    pieces = [engine.push(piece).copy() for piece in np.split(features, sorted(cuts))]
    np.testing.assert_array_equal(np.concatenate(pieces), Engine(tracks).push(features))


def test_a_track_scores_the_same_alone_as_among_others(rng):
    tracks = mixed_tracks(rng, 24)
    features, together = stream(rng, tracks[:4]), Engine(tracks)
    scores = together.push(features)
    for index, track in enumerate(tracks):
        alone = Engine([track])
        expected = read(alone, alone.push(features), [track], 0)
        for found, value in zip(read(together, scores, tracks, index), expected, strict=True):
            np.testing.assert_allclose(found, value, rtol=1e-3, atol=0.02)


def test_rows_that_a_smaller_track_lacks_hold_nothing(rng):
    tracks = [random_track(rng, states=9, stride=stride) for stride in (1, 2)]
    tracks += [random_track(rng, states=3, parameters=0, stride=stride) for stride in (1, 3)]
    engine = Engine(tracks)
    layout, small = engine.layout, engine.push(stream(rng, tracks))[..., list(engine.lanes[2:])]
    assert not small[:, layout.theta : layout.occupancy].any()
    assert not small[:, layout.occupancy + 3 : layout.ratio].any()
    assert not small[:, layout.ratio + 3 : layout.reach].any()
    assert (small[:, layout.reach + 3 :] == np.float32(IMPOSSIBLE)).all()


def test_reset_is_as_good_as_a_new_engine(rng):
    tracks = mixed_tracks(rng, 9)
    features, engine = stream(rng, tracks[:3]), Engine(tracks)
    first = engine.push(features).copy()
    engine.push(noise_rows(rng, 7) * 1e6)
    engine.reset()
    np.testing.assert_array_equal(engine.push(features), first)


def test_a_copy_runs_on_independently(rng):
    tracks = mixed_tracks(rng, 4)
    features, engine = stream(rng, tracks), Engine(tracks)
    engine.push(features)
    twin = copy.deepcopy(engine)
    np.testing.assert_array_equal(engine.push(features[:50]), twin.push(features[:50]))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("missing", [np.nan, np.inf, -np.inf, 3e38])
def test_a_missing_feature_empties_only_the_windows_that_read_it(rng, kind, missing):
    tracks = [replace(random_track(rng, kind, features=2, stride=3), columns=(i, 2)) for i in (0, 1)]
    features, engine = noise_rows(rng, 130), Engine(tracks)
    untouched = read(engine, Engine(tracks).push(features), tracks, 1)
    features[100, 0] = missing
    scores = engine.push(features)
    hit = read(engine, scores, tracks, 0)
    first_with_eight_frames = 101 + 7 * 3
    assert (hit.score[100:first_with_eight_frames] == np.float32(IMPOSSIBLE)).all()
    assert not hit.occupancy[100:first_with_eight_frames].any()
    assert hit.score[99] > -1e4 < hit.score[first_with_eight_frames]
    np.testing.assert_array_equal(read(engine, scores, tracks, 1).score, untouched.score)


@quick
@given(seed=st.integers(0, 10_000), size=st.sampled_from([1e-40, 1e3, 1e6, 3e8, 1e30]))
def test_distant_windows_give_finite_results_and_leave_no_trace(seed, size):
    rng = np.random.default_rng(seed)
    tracks = mixed_tracks(rng, 6)
    sharp = random_track(rng)
    tracks.append(with_emissions(sharp, covariances=sharp.chain.emissions.covariances * 1e-16))
    features = noise_rows(rng, 200)
    features[rng.random(200) < np.linspace(2, -2, 200)] *= np.float32(size)
    engine = Engine(tracks)
    scores = engine.push(features)
    assert np.isfinite(scores).all()
    for index, track in enumerate(tracks):
        theta, (low, high) = read(engine, scores, tracks, index).theta, track.chain.bounds.T
        assert ((low - 1e-4 <= theta) & (theta <= high + 1e-4)).all()
    assert_matches_reference(tracks[:-1], features, [199])


def test_a_window_thousands_of_deviations_away_still_has_the_right_score(rng):
    tracks = [random_track(rng, parameters=0)]
    features, engine = noise_rows(rng, 40) * 1e3, Engine(tracks)
    expected = score_window(tracks[0], window_frames(tracks[0], features), np.empty(0)).score
    assert expected < -1e6
    assert engine.push(features)[-1, engine.layout.score, 0] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("second_slope", [0.0, 1.0], ids=["without effect", "a twin of the first"])
def test_a_parameter_that_the_frames_cannot_determine_does_not_spoil_the_fit(rng, second_slope):
    track = random_track(rng)
    slopes = rng.normal(size=(8, 6, 1)) * [1.0, second_slope]
    track = replace(track, chain=replace(track.chain, bounds=np.array([[-1.0, 1.0]] * 2)))
    tracks = [with_emissions(track, slopes=slopes, covariances=track.chain.emissions.covariances / 100)]
    engine = Engine(tracks)
    theta = read(engine, engine.push(performance(rng, tracks[0], [0.6, 0.0]))[-1], tracks, 0).theta
    assert theta @ [1.0, second_slope] == pytest.approx(0.6, abs=0.02)
    assert second_slope or theta[1] == 0


def test_a_parameter_with_equal_bounds_keeps_that_value(rng):
    track = random_track(rng)
    bounds = np.array([[2.5, 2.5], track.chain.bounds[1]])
    tracks = [replace(track, chain=replace(track.chain, bounds=bounds))]
    assert_matches_reference(tracks, stream(rng, tracks), [20, 33])


def test_a_state_that_never_stays_matches_the_reference(rng):
    track = random_track(rng, states=3)
    transitions = np.array([[0.0, 1, 0], [0, 0, 1], [0, 0, 1]])
    tracks = [replace(track, chain=replace(track.chain, transitions=transitions))]
    assert_matches_reference(tracks, stream(rng, tracks), [1, 2, 33])


def test_an_engine_without_tracks_returns_no_lanes():
    assert Engine([]).push(np.zeros((3, 2), np.float32)).shape == (3, 1, 0)


def test_features_of_another_type_or_layout_score_the_same_without_compiling(rng):
    from gestured.engine.linear import push

    tracks = [random_track(rng)]
    features = stream(rng, tracks)
    frozen = features.copy()
    frozen.flags.writeable = False
    for variant in (features.astype(float), np.asfortranarray(features), frozen):
        np.testing.assert_array_equal(Engine(tracks).push(variant), Engine(tracks).push(features))
    assert len(push.signatures) == 1


@pytest.mark.parametrize("shape", [(COLUMNS,), (4, 5), (2, COLUMNS, COLUMNS)])
def test_features_of_the_wrong_shape_are_refused(rng, shape):
    with pytest.raises(InputError, match="shape"):
        Engine([random_track(rng)]).push(np.zeros(shape, np.float32))


def test_tracks_that_cannot_be_scored_are_refused_with_the_cause(rng):
    track, symbols = random_track(rng), random_track(rng, "categorical")
    attempts = {
        "left-to-right": lambda: replace(
            track, chain=replace(track.chain, transitions=np.full((8, 8), 1 / 8))
        ),
        "cannot finish": lambda: random_track(rng, states=WINDOW + 1),
        "stride": lambda: replace(track, stride=0),
        "give 6 indices": lambda: replace(track, columns=(0, 1)),
        "from 0 up": lambda: replace(track, columns=(-1, 0, 1, 2, 3, 4)),
        "its background 3": lambda: replace(track, background=random_track(rng, features=3).background),
        "Gaussian background": lambda: Engine([replace(track, background=symbols.background)]),
        "same dead zone": lambda: Engine([with_emissions(symbols, dead_zone=np.ones(6))]),
        "at least one EM step": lambda: Engine([track], steps=0),
    }
    for cause, attempt in attempts.items():
        with pytest.raises(InputError, match=cause):
            attempt()
