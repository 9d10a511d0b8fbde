"""Forecast paths from given origins: a linear backbone plus the networks' correction."""

from dataclasses import dataclass

import numpy as np

from fastswarm.kernels import rollout
from fastswarm.kernels.machine.parallel import Team
from fastswarm.kernels.machine.pointers import address, slice_addresses
from fastswarm.model.committee import Committee
from fastswarm.model.rows import Rows
from fastswarm.model.windows import Windows


def forecast_paths(
    backbone: np.ndarray, committee: Committee, weight: float, windows: Windows, origins: np.ndarray, team: Team
) -> np.ndarray:
    """[origin][step]. `weight` is the share of the committee's correction to use."""
    if (
        backbone.shape != (len(windows.columns) + 1, windows.shape.outputs)
        or committee.head.outputs != backbone.shape[1]
    ):
        raise ValueError("the series does not match the model's inputs")
    weighted = Committee(committee.members, weight * committee.target_scale)
    if not windows.shape.recursive:
        return linear_paths(backbone, windows, origins) + weighted.predict(windows.columns, team, origins)
    if len(committee.by_inputs) > 1:
        raise ValueError("the members of a recursive forecast must share their inputs")
    rows = Rows(windows.columns, committee.members[0].inputs, origins)
    members = committee.member_records([rows])
    cost = Cost(committee.scratch, committee.flops_per_row)
    return roll_out(members.reshape(1, -1), rows, backbone, weighted.target_scale, windows, cost, team)[0]


def linear_paths(backbone: np.ndarray, windows: Windows, origins: np.ndarray) -> np.ndarray:
    """`backbone` is [inputs + 1][output]. einsum, unlike BLAS, rounds the same at any thread count."""
    parts = [np.einsum("ij,jk->ik", windows.columns.take(some), backbone[:-1]) for some in windows.blocks(origins)]
    return np.concatenate(parts) + backbone[-1]


@dataclass(frozen=True)
class Cost:
    """Of running some networks forward."""

    scratch: int
    flops_per_row: float


def roll_out(
    members: np.ndarray,
    rows: Rows,
    backbone: np.ndarray,
    target_scale: np.ndarray,
    windows: Windows,
    cost: Cost,
    team: Team,
) -> np.ndarray:
    """Recursive forecasts [committee][origin][step], for MEMBER records [committee][member] that all take `rows`."""
    if len(rows.specs) != len(windows.input_lags):
        raise ValueError("the series does not match the model's inputs")
    horizon = windows.shape.horizon
    centre, spread = target_scale[:, 0]
    linear = backbone[:, 0].copy()
    linear[-1] += centre
    paths = np.empty((len(members), len(rows), horizon))
    jobs = np.zeros(len(members), rollout.ROLLOUT)
    jobs["members"] = slice_addresses(members)
    jobs["n_members"] = members.shape[1]
    jobs["lags"] = address(windows.input_lags)
    jobs["linear"] = address(linear)
    jobs["horizon"] = horizon
    jobs["spread"] = spread
    jobs["out"] = slice_addresses(paths)
    team.run(rollout.roll, jobs, rows.chunks, cost.scratch, len(rows) * horizon * cost.flops_per_row)
    return paths
