"""Forecast paths from given origins: the linear backbone plus the networks' correction."""

from collections.abc import Sequence

import numpy as np

from fastswarm.forecasting import linear
from fastswarm.forecasting.windows import Windows
from fastswarm.kernels import rollout
from fastswarm.kernels.blocks.losses import ABSOLUTE, LOSS, MEASURES, SQUARED, WEIGHT
from fastswarm.kernels.machine.host import CHUNK
from fastswarm.kernels.machine.parallel import Team
from fastswarm.kernels.machine.pointers import address
from fastswarm.networks.committee import Committee, predict
from fastswarm.networks.group import Group, slice_addresses
from fastswarm.networks.rows import Rows, Table
from fastswarm.training.fitness import Measure


def forecast(
    committee: Committee, backbone: np.ndarray, windows: Windows, origins: np.ndarray, team: Team
) -> np.ndarray:
    """[origin][step]."""
    shape = len(windows.columns) + 1, windows.shape.outputs
    if backbone.shape != shape or (len(committee.inputs) + 1, committee.target_scale.shape[1]) != shape:
        raise ValueError("the series does not match the model's inputs")
    rows = Rows(Table(windows.columns, committee.inputs), origins)
    if windows.shape.recursive:
        return _roll(committee.group, 1, backbone, committee.target_scale, windows, rows, team)[0]
    return linear.apply(backbone, windows, origins) + predict(committee.group, rows, team, committee.target_scale)


def rollout_measure(backbone: np.ndarray, windows: Windows) -> Measure:
    """A fitness measure over the whole horizon of a one-step network's recursive forecasts."""

    def measure(group: Group, rows: Sequence[Rows], team: Team) -> np.ndarray:
        table = rows[0].table
        assert table.target_specs is not None
        centre = table.target_specs["centre"]
        scale = table.target_specs["scale"]
        target_scale = np.array([centre, np.divide(1, scale, out=np.zeros(1), where=scale > 0)])
        origins = rows[0].order[: max(64, 50_000 // windows.shape.horizon)]
        paths = _roll(group, len(group), backbone, target_scale, windows, Rows(table, origins), team)
        sums = np.zeros((len(group), MEASURES))
        with np.errstate(all="ignore"):
            errors = (paths - windows.targets(origins, windows.shape.horizon)) * scale
            sums[:, SQUARED] = (errors**2).mean(axis=(1, 2))
            sums[:, ABSOLUTE] = np.abs(errors).mean(axis=(1, 2))
        sums[:, LOSS] = sums[:, SQUARED] / 2
        sums[:, WEIGHT] = 1
        return sums

    return measure


def _roll(
    group: Group, count: int, backbone: np.ndarray, target_scale: np.ndarray, windows: Windows, rows: Rows, team: Team
) -> np.ndarray:
    """Roll out `count` equal committees cut from `group`; gives [committee][origin][step]."""
    horizon = windows.shape.horizon
    coefficients = backbone[:, 0].copy()
    coefficients[-1] += target_scale[0, 0]
    paths = np.empty((count, len(rows), horizon))
    jobs = np.zeros(count, rollout.ROLLOUT)
    jobs["rows"] = rows.address
    jobs["lags"] = address(windows.input_lags)
    jobs["linear"] = address(coefficients)
    jobs["members"] = slice_addresses(group.records)[:count]
    jobs["n_members"] = len(group) // count
    jobs["horizon"] = horizon
    jobs["spread"] = target_scale[1, 0]
    jobs["out"] = slice_addresses(paths)
    team.run(rollout.roll, jobs, -(-len(rows) // CHUNK), group.scratch, len(rows) * horizon * group.flops_per_row / 3)
    return paths
