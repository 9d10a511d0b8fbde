"""The whole tent-ssa-bp job in NumPy. It borrows fastswarm's optimiser, whose cost is negligible."""

import numpy as np

from fastswarm import minimize


def _train(points, x, y, epochs, hidden=10, rate=0.05):
    """Adam on a batch of networks at once, with rows last."""
    w, cut = points.astype(x.dtype), hidden * len(x)
    first, second, bias = w[:, :cut].reshape(len(w), hidden, -1), w[:, None, cut:-1], w[:, None, -1:]
    m, v = np.zeros_like(w), np.zeros_like(w)
    for step in range(1, epochs + 1):
        values = np.tanh((first.reshape(-1, len(x)) @ x).reshape(len(w), hidden, -1))
        delta = (second @ values + bias - y) / len(y)
        above = delta @ values.transpose(0, 2, 1)
        np.multiply(values, values, out=values)
        np.subtract(1, values, out=values)
        values *= delta
        below = (values.reshape(-1, len(y)) @ x.T).reshape(first.shape) * second.transpose(0, 2, 1)
        g = np.hstack([below.reshape(len(w), -1), above[:, 0], delta.sum(axis=2)])
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        w -= rate / (1 - 0.9**step) * m / (np.sqrt(v / (1 - 0.999**step)) + 1e-8)
    return lambda rows: (second @ np.tanh(first @ rows) + bias)[:, 0]


def tent_ssa_bp(X, y, tuned):
    """The finished network's training R². `tuned` is batched float32; otherwise one float64 network at a time."""
    dtype = np.float32 if tuned else np.float64
    x = np.c_[(X - X.min(axis=0)) / np.ptp(X, axis=0), np.ones(len(X))].T.astype(dtype, order="C")
    y, cut = ((y - y.min()) / np.ptp(y)).astype(dtype), round(0.85 * len(y))
    train, valid = x[:, :cut].copy(), x[:, cut:].copy()

    def fitness(points):
        return ((_train(np.atleast_2d(points), train, y[:cut], 80)(valid) - y[cut:]) ** 2).mean(axis=1)

    best = minimize(fitness, [(-1, 1)] * (10 * len(x) + 11), seed=0, vectorized=tuned).x
    return 1 - np.mean((_train(best[None], x, y, 500)(x) - y) ** 2) / y.var()
