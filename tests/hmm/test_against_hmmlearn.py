"""With no parameter, the models are hmmlearn's, and give its numbers."""

import numpy as np
import pytest
from hmmlearn import hmm

from gestured.hmm.chain import Chain
from gestured.hmm.em import fit
from gestured.hmm.estimators import CategoricalHMM, LinearHMM
from gestured.hmm.symbols import Symbols
from tests.hmm.examples import general, left_to_right, linear


def peer_of(chain, **options):
    states = len(chain.start)
    if chain.emissions.discrete:
        peer = hmm.CategoricalHMM(states, init_params="", **options)
        peer.emissionprob_ = chain.emissions.probabilities
    else:
        peer = hmm.GaussianHMM(states, "full", init_params="", covars_prior=0, **options)
        peer.means_, peer.covars_ = chain.emissions.means, chain.emissions.covariances
    peer.startprob_, peer.transmat_ = chain.start, chain.transitions
    return peer


@pytest.fixture(params=["gaussian", "categorical"])
def family(request):
    rng = np.random.default_rng(0)
    if request.param == "gaussian":
        return LinearHMM(), linear(rng, parameters=0, noise=2.0)
    return CategoricalHMM(observes="symbols"), Symbols(rng.dirichlet(np.ones(6), 4))


@pytest.fixture(params=["left-to-right", "general"])
def topology(request):
    return request.param


@pytest.fixture
def model(family, topology):
    estimator, emissions = family
    moves = general(np.random.default_rng(1), 4) if topology == "general" else left_to_right(4)
    return estimator.use(Chain(*moves, emissions, [], must_finish=False))


@pytest.mark.parametrize("frames", [1, 30, 1000])
def test_likelihood_posteriors_and_best_path_match(model, frames):
    peer = peer_of(model.chain_)
    x, _ = peer.sample(frames, random_state=2)
    assert model.score(x) == pytest.approx(peer.score(x), abs=1e-8)
    np.testing.assert_allclose(model.smooth(x), peer.predict_proba(x), rtol=0, atol=1e-8)
    (ours, our_path), (theirs, their_path) = model.decode(x), peer.decode(x)
    assert ours == pytest.approx(theirs, abs=1e-8)
    assert our_path.tolist() == their_path.tolist()


def test_five_iterations_of_training_match(model, topology):
    sequences = [peer_of(model.chain_).sample(40, random_state=seed)[0] for seed in range(10)]
    plain = {"floor": 0.0, "shrink": 0.0, "prior": 0.0, "tolerance": 0.0, "must_finish": False}
    first, sixth = (
        fit(sequences, states=4, kind=model.kind, topology=topology, iterations=iterations, **plain)
        for iterations in (1, 6)
    )
    peer = peer_of(first, n_iter=5, tol=-np.inf).fit(np.vstack(sequences), [40] * 10)
    ours = peer_of(sixth)
    emitted = ["emissionprob_"] if sixth.emissions.discrete else ["means_", "_covars_"]
    for name in ["startprob_", "transmat_", *emitted]:
        np.testing.assert_allclose(getattr(ours, name), getattr(peer, name), rtol=0, atol=1e-8)
