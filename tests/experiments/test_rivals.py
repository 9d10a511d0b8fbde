"""`compare` with references, users' estimators and names, and the predictions that it keeps."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC, SVR

import fastswarm
from fastswarm.experiments.references import linear
from fastswarm.experiments.tuning import climb

SMALL = {"population": 6, "generations": 3, "fitness_epochs": 5, "epochs": 30}
MODULE = """
import fastswarm
from sklearn.neighbors import KNeighborsRegressor

class Shake(fastswarm.Optimiser):
    def step(self):
        self.try_moves(self.positions + {size} * self.rng.standard_normal(self.positions.shape))

three = KNeighborsRegressor(3)
"""


@pytest.fixture
def own_module(workdir, monkeypatch):
    """Write a module in the current folder, which is not on the path."""
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(text):
        Path("mine.py").write_text(text, "utf-8")
        sys.modules.pop("mine", None)

    yield write
    sys.modules.pop("mine", None)


def rmse(rows):
    return np.sqrt(np.mean((rows["true"] - rows["prediction"]) ** 2))


def test_the_predictions_give_the_scores_and_the_figures_show_the_median_seed(workdir, plant):
    methods = {"我的 BP": "bp", "=KNN": KNeighborsRegressor(), "Ridge": "linear"}
    runs = fastswarm.compare("wear.csv", methods, seeds=5, out="c", figures="svg", **SMALL)
    predictions = pd.read_csv("c/predictions.csv").replace("'=KNN", "=KNN")
    assert_allclose(
        predictions.groupby(["method", "seed"], sort=False)[["true", "prediction"]].apply(rmse), runs["rmse"]
    )
    assert_allclose(predictions["true"], plant["wear"][predictions["line"] - 2])
    assert (predictions.groupby(["seed", "line"]).size() == len(methods)).all()

    errors = pd.read_csv("c/figures/errors.csv")
    medians = runs.groupby("method", sort=False)["rmse"].median()
    assert_allclose(np.sqrt((errors**2).mean()), medians)
    overlay = pd.read_csv("c/figures/predictions.csv").iloc[:, 1:]
    shown = np.sqrt((overlay.iloc[:, 1:].sub(overlay["true"], axis=0) ** 2).mean()).to_numpy()
    assert (shown > runs.groupby("method", sort=False)["rmse"].min().to_numpy() * (1 + 1e-9)).all()
    taylor = pd.read_csv("c/figures/taylor.csv").iloc[-1]
    true, predicted = pd.read_csv("c/figures/scatter.csv").iloc[:, -2:].T.to_numpy()
    wanted = predicted.std() / true.std(), np.corrcoef(true, predicted)[0, 1], (predicted - true).std() / true.std()
    assert_allclose(taylor.iloc[1:].astype(float), wanted)
    assert f"RMSE = {medians['Ridge']:.4g}" in Path("c/report.html").read_text("utf-8")


def test_of_two_seeds_the_worse_is_shown(workdir):
    runs = fastswarm.compare("state.csv", "knn,linear", seeds=2, k_fold=3, out="c", figures="svg")
    counts = pd.read_csv("c/figures/confusion_matrices.csv").iloc[:, 1:4].to_numpy()
    by_seed = pd.read_csv("c/predictions.csv").query("method == 'knn'").eval("true == prediction")
    assert counts.sum() == 200
    assert np.trace(counts) == by_seed.to_numpy().reshape(2, -1).sum(axis=1).min()
    assert runs["tuned"].str.contains("scaling=").all()


def test_a_comparison_resumes_with_its_predictions(workdir, command):
    def run(neighbours=3):
        methods = {"a": KNeighborsRegressor(neighbours), "b": "linear"}
        return fastswarm.compare("wear.csv", methods, seeds=2, out="c", figures="none")["seconds"]

    first = run()
    whole = Path("c/predictions.csv").read_bytes()
    Path("c/predictions.csv").unlink()
    next(Path("c/runs").glob("*.parquet")).write_bytes(b"damaged")
    assert (run() == first).sum() == 3
    assert Path("c/predictions.csv").read_bytes() == whole
    Path("wear.csv").rename("gone.csv")
    command("report c --figures svg")
    assert Path("c/figures/taylor.svg").exists()
    Path("gone.csv").rename("wear.csv")
    before = run()
    assert (run(neighbours=4) == before).tolist() == [False, False, True, True]


def test_an_estimator_gets_encoded_training_rows_and_the_targets_own_units(plant):
    seen = []

    class Spy(RegressorMixin, BaseEstimator):
        def fit(self, X, y):
            seen.append((X, y))
            return self

        def predict(self, X):
            return np.zeros(len(X))

    fastswarm.compare(plant, [Spy], seeds=1)
    ((X, y),) = seen
    assert len(X) == 160
    assert np.isfinite(X).all()
    assert (X[:, 0].mean(), X[:, 0].std()) == pytest.approx((0, 1), abs=0.01)
    assert set(y) < set(plant["wear"])


def test_an_open_seed_is_the_runs_and_a_given_one_stays(plant):
    trees = {"open": make_pipeline(ExtraTreesRegressor(3)), "given": ExtraTreesRegressor(3, random_state=7)}
    first, second = (fastswarm.compare(plant, trees, seeds=2, splits="fixed") for _ in range(2))
    assert first.groupby("method")["rmse"].nunique().to_dict() == {"open": 2, "given": 1}
    assert first["rmse"].tolist() == second["rmse"].tolist()


def test_a_classifiers_own_decisions_count_with_or_without_probabilities(plant):
    table = plant.assign(wear=np.where(plant["wear"] > 6, "worn", "fine"))
    methods = {"never": FixedThresholdClassifier(LogisticRegression(), threshold=1.0), "svc": SVC()}
    runs = fastswarm.compare(table, methods, seeds=1).set_index("method")
    assert runs["balanced_accuracy"]["never"] == 0.5 < 0.9 < runs["auc"]["never"]
    assert runs["accuracy"]["svc"] > 0.8
    assert np.isnan(runs["auc"]["svc"])


def test_one_of_ours_runs_as_it_would_alone(plant):
    ours = fastswarm.SwarmRegressor.from_recipe("ssa-bp", **SMALL)
    runs = fastswarm.compare(
        plant, {"a": ours, "b": "ssa-bp", "c": {"search": "ssa"}}, recipe="ssa-bp", seeds=1, **SMALL
    )
    assert runs["rmse"].nunique() == runs["evaluations"].nunique() == 1


@pytest.mark.parametrize("name", ["svm", "forest", "knn", "elm", "linear"])
def test_a_reference_is_blind_to_units(curve, name):
    X, y = curve
    table = pd.DataFrame(np.c_[X, y, X[:, 3]][:120], columns=list("abcdyz"))
    scaled = table * [1024, 1, 1 / 1024, 1, 4096, 4096]
    first, second = (fastswarm.compare(own, [name], target="y,z", seeds=1)["r2"][0] for own in (table, scaled))
    assert first == pytest.approx(second, abs=0.01)
    assert first > 0.55


def test_boosting_is_tuned_for_a_small_table(rng):
    """Its default leaves would be too large to split 32 rows at all."""
    x = rng.uniform(-1, 1, 40)
    assert fastswarm.compare(pd.DataFrame({"x": x, "y": np.sign(x) + x}), "boosting", seeds=1)["r2"][0] > 0.5


def test_tuning_beats_the_defaults_and_sees_no_test_row(curve, tmp_path):
    table = pd.DataFrame(np.c_[curve], columns=list("abcdy"))
    runs = fastswarm.compare(table, {"tuned": "svm", "default": SVR()}, seeds=1, split="ordered")
    assert runs["rmse"][0] < 0.7 * runs["rmse"][1]
    table.iloc[240:] = table.iloc[240:].to_numpy()[:, ::-1]
    assert fastswarm.compare(table, "svm", seeds=1, split="ordered")["tuned"][0] == runs["tuned"][0]


def test_tuning_keeps_groups_whole(rng):
    """Each machine's rows are near copies, which one neighbour would predict perfectly."""
    table = pd.DataFrame(rng.standard_normal((60, 3)).repeat(4, axis=0), columns=["a", "b", "y"])
    table = (table + 1e-3 * rng.standard_normal(table.shape)).assign(machine=np.arange(60).repeat(4))
    (tuned,) = fastswarm.compare(table, "knn", seeds=1, group="machine", target="y")["tuned"]
    assert int(tuned.split(",")[0].removeprefix("n_neighbors=")) > 5


def test_the_climb_follows_a_ridge():
    def loss(settings):
        return 10 * abs(settings["a"] + settings["b"] - 8) + abs(settings["a"] - 7)

    assert climb({"a": range(9), "b": range(9)}, {"a": 2, "b": 6}, loss) == {"a": 7, "b": 1}


def test_a_module_in_the_current_folder_is_found_and_counts_by_its_code(own_module, command):
    def run():
        methods = "ISSA-BP=mine:Shake, levy-mine:Shake，Three=mine:three"
        command("compare wear.csv --seeds 1 --generations 2 --figures none --out c --methods", methods)
        return pd.read_csv("c/runs.csv").set_index("method")["rmse"]

    own_module(MODULE.format(size=0.1))
    first = run()
    own_module(MODULE.format(size=0.5))
    assert (run() != first).to_dict() == {"ISSA-BP": True, "levy-Shake": True, "Three": False}


@pytest.mark.parametrize("line", ["compare wear.csv --methods", "functions --methods", "fit wear.csv --search"])
@pytest.mark.parametrize(("text", "cause"), [("import absent", "'absent'"), ("1 / 0", "division"), ("", "'Shake'")])
def test_a_failed_import_shows_its_cause(own_module, command, line, text, cause):
    own_module(text)
    assert cause in command(f"{line} mine:Shake", status=1).err


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ([DummyClassifier()], "does not suit a regression"),
        ([fastswarm.SwarmClassifier()], "does not suit a regression"),
        ([StandardScaler()], "estimator that predicts"),
        ([DummyRegressor(), DummyRegressor(strategy="median")], "listed twice"),
        ([{"search": "pso"}], "needs a name"),
        ({"a": {"serch": "pso"}}, "'serch'"),
        ("A=", "must be an estimator"),
        ("", "at least one method"),
    ],
)
def test_a_bad_method_is_named_before_any_run(plant, methods, message):
    with pytest.raises(ValueError, match=message):
        fastswarm.compare(plant, methods)


def test_estimators_that_differ_only_inside_are_told_apart_in_workers_too(plant):
    methods = {f"degree {own}": make_pipeline(PolynomialFeatures(own), LinearRegression()) for own in (1, 2)}
    here, pooled = (fastswarm.compare(plant, methods, seeds=1, jobs=jobs).drop(columns="seconds") for jobs in (1, 2))
    assert here["rmse"].nunique() == 2
    assert_frame_equal(here, pooled)


@pytest.mark.parametrize("shape", [(50, 4), (6, 30)])
@pytest.mark.parametrize("targets", [(), (2,)])
def test_the_linear_baseline_is_scikit_learn_s_ridge(shape, targets, rng):
    X, y = 5 + rng.random(shape), 100 + rng.random((shape[0], *targets))
    new = 5 + rng.random((3, shape[1]))
    assert_allclose(linear.Ridge(0.3).fit(X, y).predict(new), Ridge(0.3).fit(X, y).predict(new), rtol=1e-10)
