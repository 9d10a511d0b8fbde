"""Threads, forks, signals and full disks."""

import json
import shutil
import signal
import sys
import time
from pathlib import Path

import joblib
import pytest
import sklearn  # noqa: F401 (its OpenMP library is the one that is limited)
from threadpoolctl import threadpool_limits

import fastswarm
from fastswarm.cores import default_threads, usable_cores
from fastswarm.kernels.machine.parallel import Team
from fastswarm.tables import loading

FIT = """
import numpy as np, fastswarm
X = np.random.default_rng(0).random((2000, 5)); y = np.sin(X.sum(axis=1))
model = fastswarm.SwarmRegressor.from_recipe("tent-ssa-bp", generations=3, random_state=0)
def fit(_=None):
    from sklearn.base import clone
    return clone(model).fit(X, y).predict(X).tobytes()
"""


@pytest.mark.parametrize("layer", ["default", "workqueue"])
def test_fits_from_threads_after_a_fork_and_in_a_grid_search(python, layer):
    script = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from sklearn.model_selection import GridSearchCV
expected = fit()
with ThreadPoolExecutor(4) as threads:
    print(set(threads.map(fit, range(8))) == {expected})
if "fork" in multiprocessing.get_all_start_methods():
    with multiprocessing.get_context("fork").Pool(2) as children:
        assert set(children.map_async(fit, range(2)).get(100)) == {expected}
search = GridSearchCV(model, {"alpha": ["cv", 1e3]}, cv=2, n_jobs=2, error_score="raise").fit(X, y)
print(search.predict(X).tobytes() == expected)
"""
    assert python(FIT + script, NUMBA_THREADING_LAYER=layer).stdout.split() == ["True"] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="only there does Numba abort a forked child")
def test_a_fork_after_the_user_s_own_parallel_code_can_fit(python):
    script = f"""
import multiprocessing, numba, numpy
numba.njit(parallel=True)(lambda x: (x + 1).sum())(numpy.ones(9))
child = multiprocessing.get_context("fork").Process(target=exec, args=({FIT + "fit()"!r}, {{}}))
child.start(); child.join()
print(child.exitcode)
"""
    assert python(script).stdout == "0\n"


@pytest.mark.skipif(usable_cores() < 2, reason="needs threads to withhold")
def test_by_default_threads_keep_to_joblib_s_and_openmp_s_limits(python):
    assert Team().size == usable_cores()
    with joblib.parallel_config(n_jobs=1):
        assert (Team().size, Team(2).size) == (1, 2)
    with threadpool_limits(1):
        assert Team().size == 1
    assert joblib.Parallel(2, backend="threading")(joblib.delayed(lambda: Team().size)() for _ in "ab") == [1, 1]
    script = "from fastswarm.kernels.machine.parallel import Team; print(Team().size)"
    assert python(script, OMP_NUM_THREADS="1").stdout == "1\n"


@pytest.mark.skipif(usable_cores() < 2, reason="needs threads to withhold")
@pytest.mark.parametrize(("option", "threads"), [("--n-jobs 1", 1), ("", usable_cores())])
def test_a_command_s_n_jobs_also_binds_the_work_on_its_data(command, plant, monkeypatch, tmp_path, option, threads):
    seen, real = [], loading.with_auto_split
    monkeypatch.setattr(loading, "with_auto_split", lambda *given: seen.append(default_threads()) or real(*given))
    plant.to_csv(tmp_path / "plant.csv", index=False)
    command(f"fit --model elm --figures none {option}", tmp_path / "plant.csv", "--out", tmp_path / "run")
    assert seen == [threads]


def test_progress_goes_to_logging_and_to_a_callback_that_can_stop_the_fit(curve, caplog, tmp_path):
    seen = []
    model = fastswarm.SwarmRegressor.from_recipe("tent-ssa-bp", generations=4, callback=seen.append, random_state=0)
    with caplog.at_level("INFO", "fastswarm"):
        model.fit(*curve).save(tmp_path / "model.npz")
    searched = [step.done for step in seen if step.phase == "Search evaluations"]
    assert searched == model.history_["evaluations"].tolist()
    assert f"Search evaluations: {searched[-1]} of {searched[-1]}" in caplog.messages
    assert fastswarm.load(tmp_path / "model.npz").callback is None
    model.set_params(callback=lambda step: step.done >= searched[1]).fit(*curve)
    assert (model.n_evaluations_, len(model.loss_curve_)) == (searched[1], 0)
    assert model.score(*curve) > 0.3


def test_figures_are_the_same_whichever_process_draws_them(workdir, command, python):
    command("fit state.csv --recipe bp --seed 0 --language zh --figures none --out r")
    command("report r")
    alone = {path: path.read_bytes() for path in Path("r/figures").iterdir()}
    shutil.rmtree("r/figures")
    script = """
from fastswarm.cli.main import run
from fastswarm.report import painters
with painters.painters(3):
    painters._painters.get()[0]._process.kill()
    assert run("report r".split()) == 0
"""
    python(script)
    assert {path: path.read_bytes() for path in Path("r/figures").iterdir()} == alone


def test_help_and_import_are_light_and_change_nothing(python):
    script = """
import logging, multiprocessing, sys
from fastswarm.cli.main import cli, run
for arguments in [[], *([name] for name in cli.commands)]:
    assert run([*arguments, "--help"]) == 0
print(sorted({"numba", "sklearn", "pandas", "numpy", "matplotlib"} & sys.modules.keys()))
"""
    assert python(script).stdout.splitlines()[-1] == "[]"
    script = (
        "import logging, multiprocessing as m; fit(); print(m.get_start_method(allow_none=True), logging.root.handlers)"
    )
    assert python(FIT + script).stdout == "None []\n"


def test_a_recipe_s_command_on_numbers_does_without_the_slowest_imports(workdir, python):
    script = """
import sys
from fastswarm.cli.main import run
assert run("fit wear.csv --recipe tent-ssa-bp --generations 1 --figures none".split()) == 0
print(sorted({"scipy.stats", "scipy.optimize", "matplotlib"} & sys.modules.keys()))
"""
    assert python(script).stdout.splitlines()[-1] == "[]"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, "kill"])
def test_a_stopped_fit_saves_its_best_model_or_nothing(workdir, python, stop):
    if sys.platform == "win32" and stop != "kill":
        pytest.skip("Windows cannot send these signals to one process")
    line = "fit wear.csv --recipe tent-ssa-bp --generations 1000000 --out r"
    script = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.argv[1:] = {line.split()}
from fastswarm.cli.main import main
main()
"""
    process = python(script, wait=False)
    assert any(line.startswith("Search") for line in process.stderr)
    time.sleep(0.1)
    if stop == "kill":
        process.kill()
    else:
        process.send_signal(stop)
    process.communicate(timeout=100)
    if stop == "kill":
        assert not Path("r/run.json").exists()
    else:
        assert process.returncode == 130
        assert json.loads(Path("r/run.json").read_text("utf-8"))["interrupted"]
        assert json.loads(Path("r/metrics.json").read_text("utf-8"))["test"]["r2"] > 0.5
        assert fastswarm.load("r/model.npz").model_.record.facts.interrupted


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on file sizes to stand in for a full disk")
def test_a_full_disk_leaves_earlier_results_whole(workdir, python, command):
    fit, compare = (
        "fit wear.csv --recipe bp --figures none --out r --overwrite",
        "compare wear.csv --methods bp --seeds 2",
    )
    predict = "predict r/model.npz wear.csv --overwrite --out"
    lines = [fit, f"{predict} p.csv", f"{predict} p.xlsx", "export r/model.npz --to c --overwrite"]
    for line in lines:
        command(line)
    before = snapshot()
    script = f"""
import resource
from fastswarm.cli.main import run
import fastswarm.experiments.studies.compare, fastswarm.training.trainers.adam
resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))  # writes past this fail, as on a full disk
print(*[run(line.split()) for line in {[*lines, compare]}])
"""
    done = python(script, PYTHONDONTWRITEBYTECODE="1")
    assert done.stdout.split() == ["1"] * 5
    assert "Traceback" not in done.stderr, done.stderr
    assert snapshot() == before
    assert len(command(f"{compare} --figures none --json").json) == 2


def test_kill_9_while_writing_leaves_no_result(workdir, python):
    script = """
import psutil
from fastswarm.cli.main import run
from fastswarm.report.page import Page
Page.write = lambda *_: psutil.Process().kill()
run("fit wear.csv --recipe bp --out r".split())
"""
    process = python(script, wait=False)
    process.communicate()
    assert process.returncode
    assert [path.name[:9] for path in Path("r").iterdir()] == [".partial-"]
