"""Plain float64 twins of the network kernels."""

import itertools

import numpy as np
from scipy.special import expit, log_softmax, softmax


def gelu(z):
    return 0.5 * z * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3)))


ACTIVATIONS = {
    "tanh": (np.tanh, lambda z: 1 - np.tanh(z) ** 2),
    "logistic": (expit, lambda z: expit(z) * (1 - expit(z))),
    "relu": (lambda z: np.maximum(z, 0), lambda z: z > 0),
    "silu": (lambda z: z * expit(z), lambda z: expit(z) * (1 + z * (1 - expit(z)))),
    "gelu": (gelu, lambda z: (gelu(z + 1e-6) - gelu(z - 1e-6)) / 2e-6),
}


def layers_of(weights, sizes):
    ends = np.cumsum([(a + 1) * b for a, b in itertools.pairwise(sizes)])
    return [part.reshape(-1, b) for part, b in zip(np.split(weights.astype(float), ends[:-1]), sizes[1:], strict=True)]


def subkey(key, index):
    bits = (key + index * 0x9E3779B97F4A7C15) % 2**64
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits = (bits ^ bits >> shift) * factor % 2**64
    return bits


def uniforms(key, rows, units):
    """[row][unit] in [-1, 1)."""
    a, b = np.array([divmod(subkey(key, unit), 2**32) for unit in range(units)]).T
    return (np.arange(rows)[:, None] * a + b).astype(np.int32) / 2**31


def forward(net, weights, X, masks=None):
    """Each layer's inputs with a column of ones, and its sums. `masks` multiply the hidden layers' values."""
    inputs, sums = [], []
    for index, layer in enumerate(layers_of(weights, net.sizes)):
        values = ACTIVATIONS[net.layers[0].activation][0](sums[-1]) * (masks[index - 1] if masks else 1) if index else X
        inputs.append(np.c_[values, np.ones(len(X))])
        sums.append(inputs[-1] @ layer)
    return inputs, sums


def outputs(net, weights, X, masks=None):
    last = forward(net, weights, X, masks)[1][-1]
    return softmax(last, axis=1) if net.head.classes else last


def residuals(net, weights, X, y, masks=None):
    return outputs(net, weights, X, masks) - (np.eye(net.sizes[-1])[y[:, 0].astype(int)] if net.head.classes else y)


def loss(net, weights, X, y, row_weights):
    if net.head.classes:
        logs = log_softmax(forward(net, weights, X)[1][-1], axis=1)
        return -row_weights @ logs[np.arange(len(X)), y[:, 0].astype(int)]
    return row_weights @ (residuals(net, weights, X, y) ** 2).sum(axis=1) / 2


def gradient(net, weights, X, y, row_weights, masks=None):
    (inputs, sums), layers, parts = forward(net, weights, X, masks), layers_of(weights, net.sizes), []
    delta = row_weights[:, None] * residuals(net, weights, X, y, masks)
    for index in reversed(range(len(layers))):
        parts.insert(0, (inputs[index].T @ delta).ravel())
        if index:
            delta = delta @ layers[index][:-1].T * ACTIVATIONS[net.layers[0].activation][1](sums[index - 1])
            delta *= masks[index - 1] if masks else 1
    return np.concatenate(parts)


def penalised(net):
    return np.concatenate([np.r_[np.ones(a * b), np.zeros(b)] for a, b in itertools.pairwise(net.sizes)])


def descend(net, weights, data, adam, rates, alpha, decay=0.999):
    """The weights after one full-batch step at each of `rates`, and the mean loss before each step."""
    weights, first, second, losses, rows = weights.astype(float), 0, 0, [], len(data[0])
    for step, rate in enumerate(rates, 1):
        losses.append(loss(net, weights, *data) / rows)
        slope = (gradient(net, weights, *data) + alpha * penalised(net) * weights) / rows
        if adam:
            first, second = 0.9 * first + 0.1 * slope, decay * second + (1 - decay) * slope**2
            weights = weights - rate * first / (1 - 0.9**step) / (np.sqrt(second / (1 - decay**step)) + 1e-8)
        else:
            first = 0.9 * first + slope
            weights = weights - rate * first
    return weights, losses
