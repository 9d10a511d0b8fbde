"""One timed fit of a table, by an effort or by a peer."""

import logging
import time
import warnings

import numpy as np
import pandas as pd

import fastswarm
from benchmarks.peers.tabular import PEERS, with_categories
from benchmarks.tables import sums

EFFORTS = "fast", "normal", "thorough"
WARM = set()


def build(method, classifies, seed, X, **settings):
    if method in PEERS:
        return PEERS[method](classifies, seed, X)
    kind = fastswarm.SwarmClassifier if classifies else fastswarm.SwarmRegressor
    return kind(effort=method, random_state=seed, n_jobs=1, **settings)


def trial(method, path, test, seed, **settings):
    table = pd.read_csv(path)
    classifies = path.parent.name == "classification"
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    if method in PEERS:
        X = with_categories(X)
    if classifies:
        y = pd.Series(pd.factorize(y)[0])
    train = X.index.difference(test)
    logging.disable(logging.INFO)
    with warnings.catch_warnings(action="ignore"):
        if method not in WARM:  # imports and compiling are not timed
            few = pd.DataFrame({"x": np.arange(40.0)})
            build(method, False, 0, few).fit(few, few["x"])
            WARM.add(method)
        model = build(method, classifies, seed, X.loc[train], **settings)
        began = time.process_time()
        model.fit(X.loc[train], y[train])
        seconds = time.process_time() - began
        return {"method": method, "table": path.stem, "seconds": seconds} | sums(model, X.loc[test], y[test])
