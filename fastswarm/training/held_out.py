"""Candidates' errors on the rows that they were not trained on."""

from collections.abc import Sequence

import numpy as np

from fastswarm.kernels.machine.parallel import Team
from fastswarm.model.calibration import Calibration
from fastswarm.model.committee import Committee
from fastswarm.model.network import Member
from fastswarm.model.rows import Rows
from fastswarm.training.candidates import Candidate, Seat
from fastswarm.training.prepare import Prepared
from fastswarm.training.scaling import identity_scale

MOST_HELD_OUT_ROWS = 5000


def held_out_rows(data: Prepared, most: int = MOST_HELD_OUT_ROWS) -> list[np.ndarray]:
    """Some of each fold's validation rows."""
    return [valid[: max(1, most // len(data.splits))] for _, valid in data.splits]


def held_out_errors(candidate: Candidate, by_fold: Sequence[np.ndarray], team: Team) -> np.ndarray:
    """[row][output], in scaled units: each fold's learner on that fold's rows."""
    table = candidate.design.table
    unscaled = identity_scale(table.head.outputs)
    outputs = []
    for fold, rows in enumerate(by_fold):
        member = Member(table.inputs, candidate.learners.network(fold))
        outputs.append(Committee((member,), unscaled).predict(table.features, team, rows))
    targets = Rows(table.answers, table.targets, np.concatenate(by_fold)).read(team)
    return np.concatenate(outputs) - table.head.wanted(targets)


def calibrate(data: Prepared, seats: Sequence[Seat], team: Team) -> Calibration:
    """From the errors of the seated candidates' mean."""
    if data.head.classes:
        return Calibration.empty()
    by_fold = held_out_rows(data)
    errors = {candidate: held_out_errors(candidate, by_fold, team) for candidate in dict(seats)}
    total = sum(errors[seat.candidate] for seat in seats)
    return Calibration(np.sort(np.abs(total), axis=0) / len(seats) * data.target_scale[1])
