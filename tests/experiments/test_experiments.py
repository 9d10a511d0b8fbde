import json
import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.linear_model import Ridge

import fastswarm
from fastswarm.cores import usable_cores
from fastswarm.experiments.studies import executors

SMALL = {"population": 6, "generations": 3, "fitness_epochs": 5, "epochs": 30}
PLAN = """
tables = ["wear.csv", { path = "state.csv", name = "状态", drop = "machine" }]
methods = ["bp", "pso"]
seeds = 2
[settings]
population = 6
generations = 3
epochs = 30
class_weight = "balanced"
[grid]
hidden_layer_sizes = [[3], [4, 4]]
"""


def results(runs):
    return runs.drop(columns="seconds")


@pytest.fixture
def performed(monkeypatch):
    """The runs that were really done in this process."""
    jobs, real = [], executors.perform
    monkeypatch.setattr(executors, "perform", lambda job, *rest: jobs.append(job) or real(job, *rest))
    return jobs


def test_compare_gives_equal_budgets_and_writes_its_files(workdir, command):
    out = command("compare wear.csv --seeds 3 --population 6 --generations 3 --epochs 30 --out c").out
    runs = pd.read_csv("c/runs.csv")
    assert {"method", "seed", "rmse", "r2", "mape", "evaluations", "seconds"} <= set(runs)
    assert runs.groupby("method")["evaluations"].unique().map(list).to_dict() == {"bp": [0]} | {
        name: [30] for name in ("random", "pso", "ssa", "tent-init-ssa", "tent-ssa")
    }
    assert "is not significant" in out
    mean = runs.groupby("method")["rmse"].mean()["pso"]
    cells = next(line for line in Path("c/summary.md").read_text("utf-8").splitlines() if "pso" in line).split(" | ")
    assert float(cells[4].split(" ± ")[0]) == pytest.approx(mean, abs=0.01)
    assert cells[4].replace("±", r"$\pm$") in Path("c/summary.tex").read_text("utf-8")
    assert pd.read_excel("c/summary.xlsx", index_col="method").loc["pso", "rmse_mean"] == pytest.approx(mean)
    assert Path("c/report.html").read_text("utf-8").count("<svg") == 6


def test_a_compared_run_is_the_same_as_a_single_fit(workdir, command):
    single = command("fit wear.csv --recipe tent-ssa-bp --generations 3 --seed 1 --figures none --json").json
    assert fastswarm.compare("wear.csv", "tent-ssa", seeds=[1], generations=3)["rmse"][0] == single["test"]["rmse"]


def test_references_elm_and_several_tables(workdir):
    methods = "default,linear,knn,gwo"
    runs = fastswarm.compare(["wear.csv", "state.csv"], methods, seeds=1, model="elm", population=6, generations=2)
    assert runs["error"].isna().all()
    assert (runs["r2"].fillna(runs["accuracy"]) > 0.6).all()
    assert "Friedman" in runs.attrs["text"]


def test_splits_are_fixed_per_seed_or_folded(plant):
    def scores(**settings):
        return fastswarm.compare(plant, [Ridge()], seeds=3, **settings)["rmse"]

    assert (scores().nunique(), scores(splits="fixed").nunique(), scores(k_fold=4).nunique()) == (3, 1, 12)


def test_repeating_the_final_training_searches_once(plant, monkeypatch):
    fits, real = [], fastswarm.SwarmRegressor.fit
    monkeypatch.setattr(fastswarm.SwarmRegressor, "fit", lambda *args, **more: fits.append(1) or real(*args, **more))
    runs = fastswarm.compare(plant, "tent-ssa", seeds=4, repeat="final", **SMALL)
    assert (len(fits), runs["rmse"].nunique()) == (1, 4)


def test_only_missing_damaged_or_changed_runs_are_done_again(plant, tmp_path, performed):
    def compare(frame=plant, **settings):
        performed.clear()
        return fastswarm.compare(frame, "bp,ssa", out=tmp_path, figures="none", **{"seeds": 2} | SMALL | settings)

    first, stored = compare(), sorted((tmp_path / "runs").glob("*.json"))
    assert_frame_equal(compare(), first)
    assert not performed
    stored[0].unlink()
    stored[1].write_text('{"metrics": {"rm')
    assert_frame_equal(results(compare()), results(first))
    assert len(performed) == 2
    for change in {"epochs": 31}, {"test_fraction": 0.3}, {"frame": plant.assign(load=plant["load"] + 1e-9)}:
        compare(**change)
        assert len(performed) == 4


def test_runs_stored_in_format_version_1_are_read(tmp_path):
    from fastswarm.experiments.studies.store import Store

    store = Store(tmp_path)
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/k.json").write_bytes((Path(__file__).parents[1] / "fixtures/v1_stored_run.json").read_bytes())
    assert [done.result.evaluations for done in store.all_finished()] == [30]


def test_other_peoples_files_are_not_replaced(plant, tmp_path):
    (tmp_path / "summary.md").write_text("mine")
    with pytest.raises(FileExistsError, match="no experiment wrote"):
        fastswarm.compare(plant, "bp", out=tmp_path)


def test_a_sweep_chooses_without_the_test_rows(plant, tmp_path):
    table = fastswarm.sweep(plant, seeds=2, recipe="bp", epochs=50, out=tmp_path)
    assert table["value"].tolist() == list(range(3, 11))  # five inputs after encoding
    assert (
        table["chosen"].tolist()
        == (table["mean"] == table["mean"].min()).tolist()
        == table["test_mean"].notna().tolist()
    )
    assert (tmp_path / "figures/sweep.png").exists()

    def ordered(frame):
        return fastswarm.sweep(frame, "alpha", [1e-3, 10], seeds=2, recipe="bp", split="ordered")

    spoiled = plant.copy()
    spoiled.loc[160:, "wear"] *= -1
    before, after = ordered(plant), ordered(spoiled)
    assert before["mean"].equals(after["mean"])
    assert after["test_mean"].max() > 3 * before["test_mean"].max()


def test_forecasts_in_compare_and_sweep(rng):
    series = pd.DataFrame({"y": np.sin(np.arange(500) / 2) + 0.05 * rng.standard_normal(500)})
    runs = fastswarm.compare(series, "pso,naive,linear", horizon=4, seeds=1, **SMALL).set_index("method")
    assert max(runs["rmse"]["pso"], runs["rmse"]["linear"]) < 0.1 < runs["rmse"]["naive"]
    assert fastswarm.sweep(series, "lags", [1, 12], horizon=4, seeds=1, **SMALL)["chosen"].tolist() == [False, True]


def test_a_batch_lists_then_runs_and_is_the_same_at_any_jobs(workdir, command):
    Path("plan.toml").write_text(PLAN, "utf-8")
    assert len(command("batch plan.toml --out b --dry-run --json").json) == 16
    assert not Path("b").exists()
    command("batch plan.toml --out b --jobs 1")
    command("batch plan.toml --out c --jobs 2")
    one, two = (pd.read_csv(f"{folder}/runs.csv") for folder in "bc")
    assert_frame_equal(results(one), results(two), check_exact=True)
    assert one["hidden_layer_sizes"].unique().tolist() == ["3", "4,4"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("state.csv", "absent.csv", "absent.csv"),
        ('"pso"', '"psoo"', "method 'psoo' must be an estimator, one of"),
        ("[4, 4]", "[4, 0]", "hidden_layer_sizes must be"),
        ("epochs = 30", "epoch = 30", "'epoch' is not a setting"),
        ("epochs = 30", 'trainer = "lm"', "needs a squared-error loss"),
        ("seeds = 2", "seeds = ", "line 4"),
    ],
)
def test_the_whole_plan_is_checked_before_any_run(workdir, command, performed, old, new, message):
    Path("plan.toml").write_text(PLAN.replace(old, new), "utf-8")
    assert message in command("batch plan.toml --out b --jobs 1", status=1).err
    assert not performed


def test_a_failed_run_is_recorded_and_the_others_go_on(workdir, command):
    plan = 'tables = ["wear.csv"]\nseeds = 1\nrecipe = "bp"\ntrainer = "momentum"\n[grid]\nlearning_rate = [1e6, 0.1]'
    Path("plan.toml").write_text(plan, "utf-8")
    assert "1 runs failed" in command("batch plan.toml --out b --jobs 1", status=1).err
    runs = pd.read_csv("b/runs.csv")
    assert "diverged" in runs["error"][0]
    assert runs["r2"][1] > 0.5


@pytest.mark.skipif(usable_cores() < 2, reason="needs a process pool")
def test_a_dead_worker_fails_only_its_own_run(plant):
    class Deadly(fastswarm.Optimiser):
        def step(self):
            os._exit(1)

    runs = fastswarm.compare(plant, ["bp", Deadly, "pso"], seeds=1, jobs=2, **SMALL)
    assert runs["error"].notna().tolist() == [False, True, False]
    assert_frame_equal(
        results(runs[::2]).reset_index(drop=True),
        results(fastswarm.compare(plant, "bp,pso", seeds=1, **SMALL)),
        check_dtype=False,
    )


def wait_for_runs(folder, count):
    deadline = time.monotonic() + 120
    while len(list(Path(folder).glob("runs/*.json"))) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


LONG_PLAN = {"tables": ["wear.csv"], "seeds": 40, "generations": 10}


def test_kill_9_and_two_processes_on_one_folder(workdir, python):
    script = f"import fastswarm; fastswarm.batch({LONG_PLAN}, 'b', jobs=1)"
    killed = python(script, wait=False, NUMBA_NUM_THREADS="1")
    wait_for_runs("b", 2)
    killed.kill()
    killed.communicate()
    kept = {path: path.read_bytes() for path in Path("b/runs").glob("*.json")}
    assert len(kept) < 40
    for process in [python(script, wait=False, NUMBA_NUM_THREADS="1") for _ in range(2)]:
        assert (process.communicate()[1], process.returncode) == ("", 0)
    assert all(path.read_bytes() == content for path, content in kept.items())
    assert all("metrics" in json.loads(path.read_bytes()) for path in Path("b/runs").glob("*.json"))
    assert pd.read_csv("b/runs.csv")["rmse"].tolist() == pytest.approx(
        fastswarm.batch(LONG_PLAN, jobs=1)["rmse"].tolist(), 1e-14
    )


def test_a_dask_cluster_refuses_another_version_and_survives_losing_a_worker(workdir):
    from concurrent.futures import ThreadPoolExecutor

    import psutil
    from distributed import Client, LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client, ThreadPoolExecutor(1) as background:
        client.run(setattr, fastswarm, "__version__", "0.1.0")
        with pytest.raises(ValueError, match=r"worker .* has fastswarm 0\.1\.0"):
            fastswarm.batch(LONG_PLAN, scheduler=cluster.scheduler_address)
        client.run(setattr, fastswarm, "__version__", fastswarm.__version__)
        victim = next(iter(client.run(os.getpid).values()))
        running = background.submit(fastswarm.batch, LONG_PLAN, "b", scheduler=cluster.scheduler_address)
        wait_for_runs("b", 3)
        psutil.Process(victim).kill()
        assert not running.done()
        runs = running.result(200)
        received = client.run(
            lambda dask_worker: [key for log in dask_worker.transfer_incoming_log for key in log["keys"]]
        )
    assert all(len(keys) <= 1 for keys in received.values())
    assert_frame_equal(results(runs), results(fastswarm.batch(LONG_PLAN, jobs=1)), check_exact=True)
