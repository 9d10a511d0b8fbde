"""Levenberg-Marquardt (MATLAB's trainlm), with MacKay's Bayesian weight penalty as an option (trainbr)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastswarm.kernels import marquardt
from fastswarm.kernels.blocks.losses import LOSS
from fastswarm.kernels.blocks.normal_equations import MAX_GRAM_PARTS, MOST_GRAM_BYTES
from fastswarm.kernels.machine.host import CHUNK, PITCH, TILE
from fastswarm.kernels.machine.parallel import Team
from fastswarm.networks.group import Group, count_parts, slice_addresses
from fastswarm.networks.rows import Rows

FIRST_DAMPING = 1.0
LEAST_DAMPING = 1e-7
MOST_DAMPING = 1e10
DAMPING_FACTOR = 4.0
_SETTLING_EPOCHS = 10  # before these, the residuals say nothing about the noise


@dataclass(frozen=True)
class Marquardt:
    """Minimises the summed squared error + alpha |W|^2. An epoch is one accepted step."""

    bayesian: bool

    def train(
        self,
        group: Group,
        rows: Sequence[Rows],
        epochs: Any,
        team: Team,
        curves: np.ndarray | None = None,
        pause: int = 0,
    ) -> Iterator[int]:
        """As `Descent.train`, pausing after every epoch and ending early at a minimum."""
        if any(architecture.classifies for architecture in group.architectures):
            raise ValueError("the Jacobian kernel takes one target per output")
        for selection in rows:
            selection.pack(team)
        records = group.records
        size = max(a.n_weights for a in group.architectures) + 1
        records["damping"] = np.where(records["damping"] > 0, np.minimum(records["damping"], 1e3), FIRST_DAMPING)
        parts = max(count_parts(len(selection), MAX_GRAM_PARTS) for selection in rows)
        at_once = max(1, MOST_GRAM_BYTES // (8 * (parts + 2) * size * size))
        own_rows = [rows[index % len(rows)] for index in range(len(group))]
        errors = np.zeros(len(group))
        for epoch in range(np.max(epochs)):
            records["damping"][np.asarray(epochs) <= epoch] = MOST_DAMPING
            for first in range(0, len(group), at_once):
                some = slice(first, first + at_once)
                if (records["damping"][some] < MOST_DAMPING).any():
                    errors[some] = self._step(group[some], own_rows[some], size, parts, team)
            if curves is not None:
                curves[:, epoch] = errors / 2 / [len(selection) for selection in own_rows]
            yield epoch + 1
            if (records["damping"] >= MOST_DAMPING).all():
                return

    def _step(self, group: Group, rows: list[Rows], size: int, parts: int, team: Team) -> np.ndarray:
        """Raise each network's damping until its step helps; return the squared errors before the step."""
        records = group.records
        errors = 2 * group.measure(rows, team)[:, LOSS]
        grams = _linearise(group, rows, size, parts, team)
        start = [state[0].copy() for state in group.states]
        if self.bayesian:
            _estimate_penalty(group, grams, errors, rows, team)
        before = errors + records["alpha"] * _weight_norms(group)
        waiting = records["damping"] < MOST_DAMPING
        while waiting.any():
            _solve(records[waiting], grams[waiting], team)
            after = 2 * group.measure(rows, team)[:, LOSS] + records["alpha"] * _weight_norms(group)
            helped = waiting & (after < before)
            records["damping"][helped] = np.maximum(records["damping"][helped] / DAMPING_FACTOR, LEAST_DAMPING)
            waiting &= ~helped
            records["damping"][waiting] *= DAMPING_FACTOR
            for index in np.flatnonzero(waiting):
                group.states[index][0] = start[index]
            waiting &= records["damping"] < MOST_DAMPING
        records["step"] += 1
        return errors


def _linearise(group: Group, rows: list[Rows], size: int, parts: int, team: Team) -> np.ndarray:
    partials = np.zeros((len(group), parts * size * size))
    grams = np.zeros((len(group), size * size))
    group.use(rows)
    group.records["out"] = slice_addresses(partials)
    flops = len(group) * len(rows[0]) * rows[0].table.targets * size * size
    chunks = -(-max(map(len, rows)) // (MAX_GRAM_PARTS * CHUNK))
    scratch = group.scratch + size * (PITCH + TILE)
    team.run_in_stretches(marquardt.linearise, group.records, chunks, parts, scratch, flops)
    for gram, partial, architecture in zip(grams, partials, group.architectures, strict=True):
        cells = (architecture.n_weights + 1) ** 2
        partial[: parts * cells].reshape(parts, cells).sum(axis=0, out=gram[:cells])
    return grams


def _solve(records: np.ndarray, grams: np.ndarray, team: Team, traces: np.ndarray | None = None) -> None:
    """Both arguments are used up."""
    records["out"] = slice_addresses(grams)
    records["curve"] = 0 if traces is None else slice_addresses(traces)
    size = int(grams.shape[1] ** 0.5) + 1
    items = size if traces is None else 2 * size
    flops = 40 * len(records) * items * size**2  # a factor's rows wait on memory, so each product counts many times
    team.run_in_stretches(marquardt.solve, records, items, 1, 2 * size, flops)


def _weight_norms(group: Group) -> np.ndarray:
    squares = (np.square(state[0], dtype=float) for state in group.states)
    return np.array([(s * a.penalised).sum() for s, a in zip(squares, group.architectures, strict=True)])


def _estimate_penalty(group: Group, grams: np.ndarray, errors: np.ndarray, rows: list[Rows], team: Team) -> None:
    """alpha = noise variance / weight variance, each over its effective degrees of freedom."""
    trial = group.copy()
    traces = np.zeros(len(group))
    alpha = trial.records["alpha"] = np.maximum(group.records["alpha"], 1e-6)
    trial.records["damping"] = LEAST_DAMPING
    _solve(trial.records, grams.copy(), team, traces)
    effective = np.array([a.penalised.sum() for a in group.architectures]) - alpha * traces
    freedom = np.maximum(np.array([len(selection) * selection.table.targets for selection in rows]) - effective, 1)
    with np.errstate(all="ignore"):
        estimate = errors / freedom * effective / _weight_norms(group)
    ready = (estimate > 0) & np.isfinite(estimate) & (group.records["step"] >= _SETTLING_EPOCHS)
    # Where rounding has made the matrix indefinite, the penalty is too small to be estimated.
    group.records["alpha"] = np.where(ready, estimate, np.where(np.isnan(traces), 4 * alpha, alpha))
