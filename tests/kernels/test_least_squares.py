import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastswarm.kernels.machine import parallel
from fastswarm.kernels.machine.parallel import Team
from fastswarm.training.trainers import lm
from fastswarm.training.trainers.lm import Marquardt
from fastswarm.training.trainers.lm_bayes import BayesianMarquardt
from fastswarm.training.trainers.ridge import Ridge
from tests.reference import network as twin
from tests.reference.cases import make_case


def jacobian(case):
    """By central differences of the twin, weighted like the residuals that it also returns."""
    X, y, row_weights = case.data

    def residuals(weights):
        return (np.sqrt(row_weights)[:, None] * twin.residuals(case.net, weights, X, y)).ravel()

    steps = 1e-6 * np.eye(case.net.n_weights)
    columns = [(residuals(case.weights + step) - residuals(case.weights - step)) / 2e-6 for step in steps]
    return np.array(columns).T, residuals(case.weights)


@pytest.mark.parametrize(("rows", "sizes"), [(70, (3, 5, 1)), (700, (4, 6, 3, 2)), (5000, (1, 2, 1))])
def test_a_marquardt_step_and_its_trace_match_the_twin(rows, sizes):
    case = make_case(0, rows, sizes, False, "tanh")
    learners, traces = case.learners(alpha=0.5, damping=2.0), np.zeros(1)
    grams = lm.linearise(learners, [case.rows], Team())
    lm.solve(learners.addresses, grams, Team(), traces)

    (J, residuals), mask = jacobian(case), twin.penalised(case.net)
    inverse = np.linalg.inv(J.T @ J + np.diag(0.5 * mask + 2))
    assert_allclose(
        learners.weights(0), case.weights - inverse @ (J.T @ residuals + 0.5 * mask * case.weights), atol=1e-3
    )
    assert traces[0] == pytest.approx(inverse.diagonal() @ mask, 1e-3)


def test_marquardt_never_raises_the_loss_and_ignores_the_thread_count():
    case, results = make_case(1, 900, (3, 6, 1), False, "tanh"), []
    for threads in 1, 2:
        learners, curves = case.learners(), np.zeros((1, 15))
        list(Marquardt().train(learners, [case.rows], 15, Team(threads), curves))
        results.append(learners.weights(0))
    assert (np.diff(curves[0]) < 0).all()
    assert_array_equal(*results)


@pytest.mark.parametrize("seed", range(12))
def test_ridge_matches_the_normal_equations(seed):
    case = make_case(seed, 300)
    learners, (X, y, row_weights) = case.learners(alpha=0.7), case.data
    list(Ridge().train(learners, [case.rows], 1, Team()))
    hidden = twin.forward(case.net, case.weights, X)[0][-1]
    targets = np.eye(case.net.sizes[-1])[y[:, 0].astype(int)] if case.net.head.classes else y
    penalty = np.diag([0.7] * case.net.sizes[-2] + [0])
    expected = np.linalg.solve(hidden.T * row_weights @ hidden + penalty, hidden.T * row_weights @ targets)
    assert_allclose(learners.network(0).matrices[-1], expected, atol=2e-3)


@pytest.mark.parametrize("trainer", [Ridge(), BayesianMarquardt()])
def test_returning_to_python_after_every_item_changes_no_bit(trainer, monkeypatch):
    case, results = make_case(2, 9000, (3, 4, 2), False, "tanh"), []
    for flops in parallel.SLICE_FLOPS, 1:
        monkeypatch.setattr(parallel, "SLICE_FLOPS", flops)
        learners = case.learners(3, alpha=0.1, step=20)
        list(trainer.train(learners, [case.rows], 2, Team()))
        results.append(np.append(learners.states, learners.records["alpha"]))
    assert_array_equal(*results)
    assert not np.array_equal(learners.weights(0), case.weights)
