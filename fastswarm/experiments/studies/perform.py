"""Do one trial."""

from typing import Any

from fastswarm.experiments.studies.trial import FUNCTION, Result, Trial


def perform(trial: Trial, subject: Any, threads: int) -> Result:
    """`subject` is its table, series or function. A failure is a result too, so that the other trials go on."""
    try:
        if trial.model == FUNCTION:  # a worker loads only the kernels that it needs
            from fastswarm.experiments.studies.functions.trial import on_function  # noqa: PLC0415

            return on_function(trial, subject)
        from fastswarm.experiments.studies.on_data import on_data  # noqa: PLC0415

        return on_data(trial, subject, threads)
    except Exception as error:
        return Result(error=f"{type(error).__name__}: {error}")
