import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastswarm.kernels import descent as kernels
from fastswarm.kernels.blocks.noise import SWAP_REACH
from fastswarm.kernels.machine.parallel import Team
from fastswarm.training import descent
from fastswarm.training.rows import TrainingRows
from fastswarm.training.trainers.adam import Adam
from fastswarm.training.trainers.minibatch import Minibatch
from fastswarm.training.trainers.momentum import Momentum
from tests.reference import network as twin
from tests.reference.cases import make_case


def train(trainer, learners, case, epochs, threads=1):
    curves = np.zeros((len(learners), epochs))
    list(trainer.train(learners, [case.rows], epochs, Team(threads), curves))
    return curves


def kernel_gradient(case, **fields):
    """After one step from rest, the velocity is the mean gradient."""
    learners = case.learners(learning_rate=0.1, **fields)
    train(Momentum(), learners, case, 1)
    return learners.states[0][1, : case.net.n_weights] * len(case.rows)


@pytest.mark.parametrize("seed", range(60))
def test_outputs_measures_and_gradient_match_the_twin(seed):
    case = make_case(seed)
    X, y, row_weights = case.data
    outputs = twin.outputs(case.net, case.weights, X)
    assert_allclose(case.committee().predict(case.rows.table.features, Team()), outputs, atol=2e-5)

    residuals = twin.residuals(case.net, case.weights, X, y)
    loss, squared, absolute, errors, weight = case.learners().measure([case.rows], Team())[0]
    expected = [row_weights @ (residuals**2).sum(1), row_weights @ np.abs(residuals).sum(1), row_weights.sum()]
    assert_allclose([loss, squared, absolute, weight], [twin.loss(case.net, case.weights, *case.data), *expected], 1e-4)
    if case.net.head.classes:
        assert errors == pytest.approx(row_weights @ (outputs.argmax(1) != y[:, 0]), 1e-5)

    gradient = twin.gradient(case.net, case.weights, *case.data)
    assert_allclose(kernel_gradient(case), gradient, atol=3e-5 * np.abs(gradient).max())


@pytest.mark.parametrize("classifies", [False, True])
@pytest.mark.parametrize("activation", list(twin.ACTIVATIONS))
def test_gradient_matches_finite_differences(activation, classifies):
    case = make_case(1, 70, (3, 5, 4, 2), classifies, activation)
    steps = 1e-6 * np.eye(case.net.n_weights)
    ahead, behind = ([twin.loss(case.net, case.weights + sign * s, *case.data) for s in steps] for sign in (1, -1))
    assert_allclose(kernel_gradient(case), np.subtract(ahead, behind) / 2e-6, atol=1e-4)


@pytest.mark.parametrize("sizes", [(1, 3, 1), (500, 17, 1), (16, 200, 26), (71, 72, 145, 1)])
def test_awkward_shapes(sizes):
    case = make_case(2, 65, sizes, sizes[-1] > 1, "tanh")
    gradient = twin.gradient(case.net, case.weights, *case.data)
    assert_allclose(kernel_gradient(case), gradient, atol=3e-5 * np.abs(gradient).max())


@pytest.mark.parametrize("seed", range(8))
def test_dropout_and_input_noise_match_the_twin(seed):
    case = make_case(seed, 200)
    X, y, row_weights = (part[case.rows.order] for part in case.data)
    key = twin.subkey(twin.subkey(~seed, 1), 1)
    noisy = X + 0.2 * np.sqrt(3) * twin.uniforms(key, *X.shape)
    draws = [
        twin.uniforms(twin.subkey(key, layer), 200, case.net.sizes[layer])
        for layer in range(1, len(case.net.sizes) - 1)
    ]
    gradient = twin.gradient(case.net, case.weights, noisy, y, row_weights, [(u > -0.4) / 0.7 for u in draws])
    actual = kernel_gradient(case, seed=seed, dropout=0.3, input_noise=0.2)
    assert_allclose(actual, gradient, atol=3e-5 * np.abs(gradient).max())
    assert_array_equal(*(case.learners(dropout=share).measure([case.rows], Team()) for share in (0, 0.3)))


@pytest.mark.parametrize("seed", range(4))
def test_swap_noise_matches_the_twin(seed):
    case = make_case(seed, 256)
    X, y, row_weights = (part[case.rows.order] for part in case.data)
    key = ~twin.subkey(twin.subkey(~seed, 1), 1)
    distances = [1 + (twin.subkey(key, column) >> 8) % SWAP_REACH for column in range(X.shape[1])]
    others = np.column_stack([np.roll(values, -distance) for values, distance in zip(X.T, distances, strict=True)])
    swapped = np.where(twin.uniforms(key, *X.shape) > 0.4, others, X)
    gradient = twin.gradient(case.net, case.weights, swapped, y, row_weights)
    assert_allclose(kernel_gradient(case, seed=seed, swap_noise=0.3), gradient, atol=3e-5 * np.abs(gradient).max())


def test_the_noise_is_uniform_and_independent_between_units_and_rows():
    draws = np.array([twin.uniforms(twin.subkey(0, step), 4, 4).ravel() for step in range(5000)])
    assert_allclose(draws.mean(axis=0), 0, atol=0.03)
    assert_allclose(3 * np.cov(draws.T), np.eye(16), atol=0.07)


@pytest.mark.parametrize("adam", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_a_short_trajectory_matches_the_twin(seed, adam):
    case = make_case(seed, 300, activation="tanh")
    learners = case.learners(learning_rate=0.02, alpha=3.0)
    curves = train(Adam() if adam else Momentum(), learners, case, 15)
    weights, losses = twin.descend(case.net, case.weights, case.data, adam, [0.02] * 15, 3.0)
    assert_allclose(curves[0], losses, 1e-4)
    assert_allclose(learners.weights(0), weights, atol=2e-4)


def test_the_cosine_cycle_matches_the_twin():
    case = make_case(3, 50, activation="silu")
    learners, progress = case.learners(learning_rate=0.02), (np.arange(20) + 0.5) / 20
    train(Minibatch(batch_size=64), learners, case, 20)
    rates = 0.02 * np.minimum(1, 10 * progress) * np.cos(np.pi * progress / 2) ** 2
    assert_allclose(
        learners.weights(0), twin.descend(case.net, case.weights, case.data, True, rates, 0, 0.99)[0], atol=2e-4
    )


@pytest.mark.parametrize(("rows", "batch"), [(600, 100), (1024, 512), (77, 7)])
def test_each_epoch_of_mini_batches_sees_every_row_once(rows, batch):
    case = make_case(4, rows)
    curves = train(Minibatch(batch_size=batch), case.learners(learning_rate=0, seed=5), case, 4)
    assert_allclose(curves[0], twin.loss(case.net, case.weights, *case.data) / rows, 1e-5)


@pytest.mark.parametrize(
    ("rows", "sizes", "batch"), [(40_000, (4, 7, 3), 0), (40_000, (4, 7, 3), 700), (900, (60, 70, 3), 0)]
)
def test_sharing_rows_between_threads_changes_no_bit(rows, sizes, batch, monkeypatch):
    case, results = make_case(5, rows, sizes), []
    for shares, threads, slice_flops in (
        (False, 1, 8e9),
        (False, 2, 1e7),
        (True, 1, 8e9),
        (True, 2, 8e9),
        (True, 2, 1e7),
    ):
        monkeypatch.setattr(descent, "_shares_rows", lambda *_, shares=shares: shares)
        monkeypatch.setattr(descent, "SLICE_FLOPS", slice_flops)
        learners = case.learners(3, learning_rate=0.01, dropout=0.1)
        results.append(
            np.append(
                train(Minibatch(batch_size=batch) if batch else Adam(), learners, case, 3, threads), learners.states
            )
        )
    assert_array_equal(results[1:], [results[0]] * 4)


def test_scoring_during_a_pause_does_not_disturb_the_training():
    case = make_case(6, 600)
    straight, paused = case.learners(learning_rate=0.01), case.learners(learning_rate=0.01)
    train(Adam(), straight, case, 5)
    for _ in Adam().train(paused, [case.rows], 5, Team(), pause=1):
        paused.measure([TrainingRows(case.rows.table, np.arange(10))], Team())
    assert_array_equal(paused.weights(0), straight.weights(0))


@pytest.mark.parametrize("seed", range(12))
def test_packed_prescaled_and_gathered_rows_give_the_same_bits(seed):
    case = make_case(seed, 600)
    gathered = case.learners().measure([case.rows], Team())
    for prepare in case.rows.prescale, lambda: case.rows.pack(Team()):
        prepare()
        assert_array_equal(case.learners().measure([case.rows], Team()), gathered)


@pytest.mark.parametrize("classifies", [False, True])
@pytest.mark.parametrize("activation", list(twin.ACTIVATIONS))
def test_a_diverged_network_scores_nan_and_harms_no_other(activation, classifies):
    case = make_case(7, 100, (3, 5, 2), classifies, activation)
    alone, learners = case.learners(learning_rate=0.01), case.learners(3, learning_rate=0.01)
    learners.weights(1)[0] = np.nan
    assert np.isnan(learners.measure([case.rows], Team(1))[1, 0])
    for networks in alone, learners:
        train(Adam(), networks, case, 5)
    assert_array_equal([learners.weights(0), learners.weights(2)], [alone.weights(0)] * 2)


def test_saturated_weights_stay_accurate():
    case = make_case(8, 200, (5, 9, 4), True, "tanh")
    case.weights *= 300
    loss = case.learners().measure([case.rows], Team())[0, 0]
    assert loss == pytest.approx(twin.loss(case.net, case.weights, *case.data), 1e-4)


def test_denormals_work_again_after_a_kernel():
    case = make_case(9)
    learners = case.learners()
    Team(1).run(kernels.train, learners.jobs(kernels.DESCENT, [case.rows]), 1, learners.scratch)
    assert np.float32(1e-38) * np.float32(1e-3) > 0


def test_shapes_that_do_not_fit_never_reach_a_kernel():
    case, other = make_case(1, 10, (3, 4, 2), False), make_case(1, 10, (5, 4, 2), False)
    with pytest.raises(ValueError, match="do not fit"):
        case.learners().measure([other.rows], Team())
    with pytest.raises(ValueError, match="do not match"):
        other.committee().predict(case.rows.table.features, Team())
    with pytest.raises(ValueError, match="only rows of its table"):
        TrainingRows(case.rows.table, np.array([10]))
