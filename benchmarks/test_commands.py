"""Whole processes, and the overhead of experiments."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import fastswarm
from benchmarks.tables import synthetic
from fastswarm.tables.demo import condition_monitoring
from fastswarm.tables.writing import write_table

IMPORTS = ["-c", "import pandas, numba; from sklearn.neural_network import MLPRegressor"]
COPY = ["-c", "import pandas; pandas.read_csv('large.csv').to_csv('copy.csv')"]
FIT = "fit small.csv --recipe tent-ssa-bp --seed 0 --overwrite --out run"
COMMANDS = {  # each with its baseline
    "fit without figures": (f"{FIT} --figures none", IMPORTS),
    "fit with report": (FIT, IMPORTS),
    "fit by default": ("fit small.csv --overwrite --out default", IMPORTS),
    "fit fast, 1,000,000 rows": ("fit large.csv --effort fast --overwrite --out large", COPY),
    "predict 1,200 rows": ("predict run/model.npz small.csv --overwrite", IMPORTS),
    "predict 1,000,000 rows": ("predict run/model.npz large.csv --overwrite", COPY),
    "inspect": ("inspect small.csv", IMPORTS),
    "report": ("report run", IMPORTS),
    "export": ("export run/model.npz --to onnx --overwrite", IMPORTS),
    "forecast": ("forecast small.csv --horizon 24 --overwrite --out forecast", IMPORTS),
    "fit elm": ("fit small.csv --model elm --figures none --overwrite --out elm", IMPORTS),
    "help": ("--help", ["-c", "pass"]),
}


def python(folder, *arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=os.environ | environment, capture_output=True, check=True
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, small = tmp_path_factory.mktemp("commands"), condition_monitoring()
    write_table(folder / "small.csv", small)
    write_table(folder / "large.csv", condition_monitoring(1_000_000))
    python(folder, "-m", "fastswarm", *FIT.split())
    return folder


@pytest.mark.parametrize("contender", ["fastswarm", "baseline"])
@pytest.mark.parametrize("name", COMMANDS)
def test_command(race, folder, name, contender):
    line, baseline = COMMANDS[name]
    arguments = ["-m", "fastswarm", *line.split()] if contender == "fastswarm" else baseline
    rounds = 3 if name.startswith("fit with") else 1
    assert not race(f"command: {name}", contender, lambda: python(folder, *arguments), rounds=rounds).returncode


def test_first_run(benchmark, folder, tmp_path):
    arguments = folder, "-m", "fastswarm", *FIT.split(), "--figures", "none"
    assert b"compiling" in benchmark.pedantic(python, arguments, {"NUMBA_CACHE_DIR": str(tmp_path)}).stderr


@pytest.mark.parametrize("contender", ["fastswarm", "its fits alone"])
def test_compare(race, contender, tmp_path):
    table, methods = condition_monitoring(), ["none", "random", "pso", "ssa", "tent-init-ssa", "tent-ssa"]
    X, y, folders = table.iloc[:960, :-1], table.iloc[:960, -1], (tmp_path / str(n) for n in range(9))

    def run():
        if contender == "fastswarm":
            return fastswarm.compare(table, seeds=2, out=next(folders), figures="none")
        recipe = fastswarm.SwarmRegressor.from_recipe
        return [
            recipe("tent-ssa-bp", search=m, max_evaluations=1980, random_state=s).fit(X, y)
            for m in methods
            for s in (0, 1)
        ]

    assert len(race("compare", contender, run, rounds=2)) == 12


@pytest.mark.parametrize("contender", ["fastswarm", "one core"])
def test_batch(race, contender, tmp_path):
    import psutil

    write_table(tmp_path / "small.csv", condition_monitoring())
    pin = f"psutil.Process().cpu_affinity({psutil.Process().cpu_affinity()[:1]})" if contender == "one core" else "pass"
    script = f"import psutil; {pin}; import fastswarm; fastswarm.batch(dict(tables=['small.csv'], seeds=60))"
    assert not race(
        "batch of 60 runs", contender, lambda: python(tmp_path, "-c", script), rounds=1, warm=False
    ).returncode


def test_resume(race, tmp_path):
    from fastswarm.experiments.studies import executors
    from fastswarm.experiments.studies.trial import Result

    plan = {"tables": [{"path": pd.DataFrame(synthetic(50, 5)[0])}], "recipe": "bp", "seeds": 10_000}
    result = Result({"rmse": 1.0}, evaluations=0, seconds=0.0)
    with pytest.MonkeyPatch.context() as patch:  # fill the store without training: only resuming is timed
        patch.setattr(executors, "perform", lambda *_: result)
        fastswarm.batch(plan, tmp_path, jobs=1)
    assert (
        race("resume 10,000 runs", "fastswarm", lambda: fastswarm.batch(plan, tmp_path), rounds=1)["rmse"] == 1
    ).all()
