"""Fitting by default, predicting, reading, exporting, forecasting and ELM, through Python."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor

import fastswarm
from benchmarks.peers.tabular import mlp
from benchmarks.tables import synthetic

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("contender", ["fastswarm", "effort=fast", "default MLP"])
@pytest.mark.parametrize("rows", [300, 20_000])
def test_default_fit(race, rows, contender):
    X, y = synthetic(rows)
    model = fastswarm.SwarmRegressor(effort="normal" if contender == "fastswarm" else "fast", random_state=0)
    X = pd.DataFrame(X)
    model = mlp(False, 0, X) if contender == "default MLP" else model
    assert race(f"default fit {rows}x20", contender, lambda: model.fit(X, y), rounds=1).score(X, y) > 0.5


@pytest.mark.parametrize("contender", ["fastswarm", "5,000 columns"])
def test_wide_fit(race, contender):
    X, y = synthetic(300, 500 if contender == "fastswarm" else 5000)
    model = fastswarm.SwarmRegressor(random_state=0)
    assert race("default fit 300x500", contender, lambda: model.fit(X, y), rounds=1, warm=False).score(X, y) > 0.3


@pytest.mark.parametrize("contender", ["fastswarm", "scikit-learn"])
@pytest.mark.parametrize("form", ["array", "frame"])
@pytest.mark.parametrize("hidden", [(10,), (64, 64)], ids=str)
@pytest.mark.parametrize("rows", [1, 1_000_000])
def test_predict(race, rows, hidden, form, contender):
    X, y = synthetic(max(rows, 200), 12, float)
    X = pd.DataFrame(X).add_prefix("x") if form == "frame" else X
    if contender == "fastswarm":
        model = fastswarm.SwarmRegressor.from_recipe("bp", hidden_layer_sizes=hidden, epochs=5)
    else:
        model = MLPRegressor(hidden_layer_sizes=hidden, activation="tanh", max_iter=5)
    model, new = model.fit(X[:200], y[:200]), X[:rows]
    group = f"predict {rows} rows, {form}, hidden {hidden}"
    assert len(race(group, contender, lambda: model.predict(new), iterations=200 if rows == 1 else 1)) == rows


@pytest.mark.parametrize("contender", ["fastswarm", "six members", "CatBoost"])
def test_predict_by_default(race, contender):
    X, y = synthetic(1_000_000, 12, float)
    if contender == "CatBoost":
        model = pytest.importorskip("catboost").CatBoostRegressor(verbose=0, allow_writing_files=False)
    else:
        model = fastswarm.SwarmRegressor(n_members=6 if contender == "six members" else "auto", random_state=0)
    model.fit(X[:1200], y[:1200])
    assert np.std(race("predict 1000000 rows by default", contender, lambda: model.predict(X), rounds=3) - y) < 1.5


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for rows in 1000, 1_000_000:
        X, y = synthetic(rows, 10, float)
        frame = pd.DataFrame(X.round(5)).add_prefix("x").assign(count=np.arange(rows) % 977)
        frame.assign(y=y.round(4)).to_csv(folder / f"numbers-{rows}.csv", index=False)
        frame.assign(y=np.where(y > 0, "正常", "worn")).to_csv(folder / f"labels-{rows}.csv", index=False)
        frame.mask(X[:, :1].repeat(11, 1) > 0.9 + np.arange(11) / 120).to_csv(folder / f"gaps-{rows}.csv", index=False)
    return folder


@pytest.mark.parametrize("contender", ["fastswarm", "pandas"])
@pytest.mark.parametrize("name", ["numbers-1000", "numbers-1000000", "labels-1000000", "gaps-1000000"])
def test_read(race, files, name, contender):
    read = fastswarm.read_table if contender == "fastswarm" else pd.read_csv
    assert len(race(f"read {name}", contender, lambda: read(files / f"{name}.csv"), rounds=3)) >= 1000


@pytest.mark.parametrize("contender", ["fastswarm", "onnx", "save"])
def test_export(race, tmp_path, contender):
    model, path = fastswarm.SwarmRegressor(random_state=0).fit(*synthetic(300)), tmp_path / "model"
    to = "c" if contender == "fastswarm" else contender
    race(
        "export a committee to C",
        contender,
        lambda: model.save(path) if to == "save" else fastswarm.export(model, path, to),
    )
    assert path.stat().st_size


@pytest.mark.parametrize("contender", ["fastswarm", "recursive", "MLP on windows", "ridge on windows"])
@pytest.mark.parametrize("steps", [1000, 30_000])
def test_forecast(race, steps, contender):
    series = np.sin(np.arange(steps) / 4) ** 3 + 0.1 * np.random.default_rng(0).standard_normal(steps)
    windows = np.lib.stride_tricks.sliding_window_view(series, 72)
    if "windows" in contender:
        model, data = MLPRegressor(max_iter=500) if "MLP" in contender else Ridge(), (windows[:, :48], windows[:, 48:])
    else:
        strategy = "recursive" if contender == "recursive" else "direct"
        model, data = fastswarm.SwarmForecaster(horizon=24, lags=48, strategy=strategy, random_state=0), (series,)
    assert race(f"forecast fit {steps} steps", contender, lambda: model.fit(*data), rounds=1) is model


@pytest.mark.parametrize("contender", ["fastswarm", "intelelm"])
@pytest.mark.parametrize("rows", [300, 5000])
def test_elm(race, rows, contender):
    from benchmarks.elm import elms

    X, y = synthetic(rows, 12)
    model = elms(0, ours=contender == "fastswarm")[contender]
    assert race(f"elm fit {rows}x12", contender, lambda: model.fit(X, y), rounds=1).score(X, y) > 0.3
