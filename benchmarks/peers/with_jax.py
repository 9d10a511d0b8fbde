"""Fitness evaluation in JAX."""

from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import joblib
import numpy as np

from benchmarks.peers.workload import LEARNING_RATE, POPULATION


def _fitness(work):
    def loss(layers, x, y):
        for w, b in layers[:-1]:
            x = jnp.tanh(w @ x + b)
        out = layers[-1][0] @ x + layers[-1][1]
        if work.classifies:
            return -jnp.mean(jnp.sum(y * jax.nn.log_softmax(out, axis=0), axis=0))
        return 0.5 * jnp.mean((out - y) ** 2)

    def fitness(layers, x, y, valid_x, valid_y):
        def step(state, t):
            w, m, v = state
            g = jax.grad(loss)(w, x, y)
            m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, g)
            v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, g)
            rate, scale = LEARNING_RATE / (1 - 0.9**t), 1 / (1 - 0.999**t)
            return (jax.tree.map(lambda w, m, v: w - rate * m / (jnp.sqrt(v * scale) + 1e-8), w, m, v), m, v), None

        zeros = jax.tree.map(jnp.zeros_like, layers)
        (trained, _, _), _ = jax.lax.scan(step, (layers, zeros, zeros), jnp.arange(1.0, work.epochs + 1))
        return loss(trained, valid_x, valid_y)

    return fitness


def evaluator(work, form):
    """`form` is "vmap" or "map"; with "-threads", each core gets its share of the population."""
    one = _fitness(work)
    if form.startswith("vmap"):
        many = jax.jit(jax.vmap(one, (0, None, None, None, None)))
    else:
        many = jax.jit(lambda starts, *data: jax.lax.map(lambda start: one(start, *data), starts))
    data = [jnp.asarray(matrix) for matrix in work.matrices()]
    shares = np.array_split(np.arange(POPULATION), joblib.cpu_count() if form.endswith("threads") else 1)
    starts = [jax.tree.map(lambda a, share=share: jnp.asarray(a[share]), work.starts()) for share in shares]
    pool = ThreadPoolExecutor(len(shares))
    return lambda: np.concatenate(list(pool.map(lambda start: np.asarray(many(start, *data)), starts)))
