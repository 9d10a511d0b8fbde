"""What each ingredient of the default is worth, on the first split of each table."""

import numpy as np
import pandas as pd

from benchmarks.fits import trial
from benchmarks.tables import cases, in_parallel, parser, scores, show

VARIANTS = {
    "default": {},
    "random search, same evaluations": {"search": "random"},
    "no search": {"search": "none"},
    "no racing": {"racing": False},
    "one network": {"n_members": 1},
    "one validation split": {"folds": 1},
    "no gates": {"gate_rate": 0},
    "Adam in place of SOAP, and no gates": {"trainer": "minibatch"},
    "no dropout or noise": {"dropout": 0, "input_noise": 0, "swap_noise": 0},
    "no swap noise": {"swap_noise": 0},
    "no bins": {"bins": 0},
    "SiLU": {"activation": "silu"},
}


def variant(name, path, test, seed):
    return trial("normal", path, test, seed, **VARIANTS[name]) | {"method": name}


if __name__ == "__main__":
    tables = [(path, test) for path, test, seed in cases(parser(__doc__).parse_args().data) if seed == 0]
    # Tables with one seed would share their first designs, and so their luck.
    runs = in_parallel(variant, [(name, *table, seed) for seed, table in enumerate(tables) for name in VARIANTS])
    runs = runs.set_index(["method", "table"])
    figures = scores(runs)[["RMSE", "log loss"]].assign(time=runs["seconds"])
    logs = np.log(figures.div(figures.loc["default"], level="table")).groupby("method", sort=False)
    show("Over the default's", pd.concat([np.exp(logs.mean()), logs.sem().add_suffix(" ±")], axis=1))
