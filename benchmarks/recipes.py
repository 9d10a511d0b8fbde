"""The recipes beside one scikit-learn L-BFGS fit of the same network, on the given splits of each table."""

import warnings

import joblib
import pandas as pd
from sklearn.neural_network import MLPClassifier, MLPRegressor

import fastswarm
from benchmarks.peers.tabular import on_standardised
from benchmarks.tables import cases, geometric_mean, parser, show, sums


def peer(classifies, width, seed):
    network = (MLPClassifier if classifies else MLPRegressor)(
        hidden_layer_sizes=(min(width, 60),),
        activation="tanh",
        solver="lbfgs",
        alpha=1,
        max_iter=400,
        random_state=seed,
    )
    return on_standardised(network, classifies)


def trial(path, test, seed):
    task = path.parent.name
    classifies = task == "classification"
    table = pd.read_csv(path)
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    train = X.index.difference(test)
    kind = fastswarm.SwarmClassifier if classifies else fastswarm.SwarmRegressor
    recipe = kind.from_recipe("pso-bp" if classifies else "tent-ssa-bp", random_state=seed, n_jobs=1)
    rows = []

    def measure(method, model):
        model.fit(X.loc[train], y[train])
        labels = {"task": task, "table": path.stem, "method": method}
        rows.append(labels | sums(model, X.loc[test], y[test]))

    with warnings.catch_warnings(action="ignore"):
        measure("recipe", recipe)
        measure("peer", peer(classifies, recipe.members_[0].architecture.sizes[1], seed))
        measure("no search", recipe.set_params(search="none"))
    return rows


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--repeats", type=int, default=1, help="of the splits, each with new seeds")
    options = arguments.parse_args()
    trials = joblib.Parallel(-1)(joblib.delayed(trial)(*case) for case in cases(options.data, options.repeats))
    for task, runs in pd.DataFrame([row for rows in trials for row in rows]).groupby("task", sort=False):
        totals = runs.drop(columns=["task", "rows"]).dropna(axis=1).groupby(["method", "table"]).sum() / options.repeats
        scores = totals + 1 if task == "classification" else totals**0.5  # one row's worth, so that 0 has a ratio
        ratios = pd.concat(
            {method: scores.loc[method] / scores.loc["peer"] for method in ("recipe", "no search")}, axis=1
        )
        ratios.columns = [f"{method}: {score}" for method, score in ratios.columns]
        ratios.loc["geometric mean"] = ratios.apply(geometric_mean)
        show(f"{task}: over scikit-learn's", ratios)
