"""SwarmELMRegressor beside IntelELM: PSO, 30 particles, 1,530 evaluations and 40 tanh units for both."""

import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from benchmarks.tables import datasets, geometric_mean, parser, show
from fastswarm import SwarmELMRegressor


def elms(seed, ours=False):
    models = {"fastswarm": SwarmELMRegressor(search="pso", random_state=seed)}
    if not ours:
        from intelelm import MhaElmRegressor

        swarm = {"optim": "OriginalPSO", "optim_params": {"epoch": 50, "pop_size": 30}}

        class Peer(MhaElmRegressor):
            def __sklearn_is_fitted__(self):  # IntelELM leaves no attribute that a Pipeline would recognise
                return True

        peer = Peer(layer_sizes=(40,), act_name="tanh", obj_name="MSE", seed=seed, verbose=False, **swarm)
        models["intelelm"] = TransformedTargetRegressor(make_pipeline(MinMaxScaler(), peer), transformer=MinMaxScaler())
    return models


if __name__ == "__main__":
    trials = [
        table.trial(model, *table.split(seed)) | {"model": name}
        for table in datasets(parser(__doc__).parse_args().data, ["regression"])
        if len(table.y) < 10_000
        for seed in range(3 if len(table.y) < 2000 else 1)
        for name, model in elms(seed).items()
    ]
    means = pd.DataFrame(trials).pivot_table(["error", "seconds"], "table", "model")
    ratios = means.xs("fastswarm", axis=1, level=1) / means.xs("intelelm", axis=1, level=1)
    ratios.loc["geometric mean"] = ratios.apply(geometric_mean)
    show("fastswarm against IntelELM", pd.DataFrame({"RMSE ratio": ratios["error"], "speed-up": 1 / ratios["seconds"]}))
