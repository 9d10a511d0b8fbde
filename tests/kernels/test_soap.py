import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastswarm.kernels import soap
from fastswarm.kernels.machine.parallel import Team
from fastswarm.training import descent
from fastswarm.training.learners import Learners
from fastswarm.training.trainers.minibatch import Minibatch
from fastswarm.training.trainers.soap import Soap
from tests.reference import network as twin
from tests.reference.cases import make_case


class Moments:
    """Adam's."""

    first = second = 0

    def direction(self, slope, step):
        self.first = 0.9 * self.first + 0.1 * slope
        self.second = 0.95 * self.second + 0.05 * slope**2
        return self.first / (1 - 0.9**step) / (np.sqrt(self.second / (1 - 0.95**step)) + 1e-8)


class TurnedMoments(Moments):
    def __init__(self, width):
        self.gram = np.zeros((width, width))
        self.axes = np.eye(width)  # as columns

    def direction(self, slope, step):
        if step <= soap.FIRST_STEPS or step % soap.GRAM_EVERY == 0:
            self.gram = soap.GRAM_DECAY * self.gram + slope.T @ slope
        if step in (1, 2, 4, 8) or step % soap.AXES_EVERY == 0:
            axes, triangle = np.linalg.qr(self.gram @ self.axes / self.gram.trace() + soap.INERTIA * self.axes)
            axes *= np.sign(triangle.diagonal())
            self.first = (self.first + 0 * slope) @ self.axes.T @ axes
            self.axes = axes
        return super().direction(slope @ self.axes, step) @ self.axes.T


def descend(case, steps, rate, alpha, gate_rate):
    """The weights, gates and losses of full-batch steps, with the gates kept apart from the weights."""
    layers = twin.layers_of(case.weights, case.net.sizes)
    moments = [TurnedMoments(layer.shape[1]) for layer in layers]
    gates, gate_moments, losses, rows = np.ones(case.net.inputs), Moments(), [], len(case.rows)

    def products():
        return np.concatenate([(np.r_[gates, 1][:, None] * layers[0]).ravel(), *map(np.ravel, layers[1:])])

    for step in range(1, steps + 1):
        progress = (step - 0.5) / steps
        own_rate = rate * min(1, progress / soap.WARM_UP, (1 - progress) / soap.DECAY)
        losses.append(twin.loss(case.net, products(), *case.data) / rows)
        slopes = twin.layers_of(twin.gradient(case.net, products(), *case.data), case.net.sizes)
        gate_slope = (slopes[0] * layers[0]).sum(axis=1)[:-1] + alpha * gates
        slopes[0][:-1] *= gates[:, None]
        for layer, slope, own in zip(layers, slopes, moments, strict=True):
            slope[:-1] += alpha * layer[:-1]
            layer -= own_rate * own.direction(slope / rows, step)  # noqa: PLW2901
        gates = np.maximum(gates - own_rate * gate_rate * gate_moments.direction(gate_slope / rows, step), 1e-3)
        gates /= np.sqrt(np.mean(gates**2))
    return products(), gates, losses


def train(trainer, learners, case, epochs, threads=1):
    curves = np.zeros((len(learners), epochs))
    list(trainer.train(learners, [case.rows], epochs, Team(threads), curves))
    return curves


@pytest.mark.parametrize("gate_rate", [0, 3])
@pytest.mark.parametrize("sizes", [(9, 5, 1), (20, 7, 3, 2), (40, 17, 1), (90, 48, 3), (150, 70, 1)])
def test_a_trajectory_matches_the_twin(sizes, gate_rate):
    case = make_case(4, 300, sizes, classifies=False, activation="gelu")
    learners = case.learners(learning_rate=0.003, alpha=3.0, gate_rate=gate_rate)
    curve = train(Soap(batch_size=300), learners, case, 45)[0]
    weights, gates, losses = descend(case, 45, 0.003, 3.0, gate_rate)
    assert_allclose(curve, losses, 3e-3)
    assert np.linalg.norm(learners.weights(0) - weights) < 0.02 * np.linalg.norm(weights - case.weights)
    assert_allclose(learners.states[0][3, : sizes[0]] + 1, gates, atol=3e-3)


@pytest.mark.parametrize("sizes", [(1, 1, 1), (2, 33, 2), (3, 300, 4), (5, 65, 256, 1)])
def test_awkward_shapes_train_and_leave_the_padding_alone(sizes):
    case = make_case(2, 65, sizes, classifies=False)
    learners = case.learners(learning_rate=0.003, gate_rate=2)
    curve = train(Soap(batch_size=65), learners, case, 50)[0]
    assert curve[-1] < curve[0]
    assert not learners.states[0][0, case.net.n_weights :].any()


def test_it_converges_faster_than_adam_as_its_authors_found():
    case = make_case(0, 256, (8, 32, 32, 1), classifies=False, activation="gelu")

    def least_loss(trainer):
        return min(train(trainer, case.learners(learning_rate=rate), case, 150)[0, -1] for rate in (0.003, 0.01, 0.03))

    assert least_loss(Soap(batch_size=256)) < 0.5 * least_loss(Minibatch(batch_size=256))


def test_company_and_shared_steps_do_not_change_a_bit(monkeypatch):
    case = make_case(5, 1500, (6, 20, 9, 3), classifies=True)
    other = make_case(5, 1500, (6, 11, 3), classifies=True)
    rates = {"learning_rate": 0.01, "gate_rate": 2, "swap_noise": 0.1}
    alone = case.learners(**rates)
    train(Soap(batch_size=700), alone, case, 20)
    monkeypatch.setattr(descent, "_shares_rows", lambda *_: True)
    together = Learners.joined([other.learners(**rates), case.learners(**rates)])
    train(Soap(batch_size=700), together, case, 20, threads=2)
    assert_array_equal(together.weights(1), alone.weights(0))
