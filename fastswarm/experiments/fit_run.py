"""One run on a table: split, train and score."""

import time
from contextlib import suppress

import numpy as np
import pandas as pd

from fastswarm.experiments import evidence
from fastswarm.experiments.metrics import score
from fastswarm.experiments.models import fit_or_keep_best, fit_rows
from fastswarm.experiments.predictions import beside, default_coverage, prediction_columns
from fastswarm.experiments.request import Request
from fastswarm.experiments.results import Finished
from fastswarm.report.curves import roc_curves
from fastswarm.tables.cells import label_text
from fastswarm.tables.dataset import Dataset


def run_on_table(request: Request, dataset: Dataset, verbose: bool = False) -> Finished:
    """Ctrl-C during training does not raise: the result is the best model so far, marked as interrupted."""
    model = request.estimator(dataset.task, verbose)
    if dataset.settings.split == "ordered" and "shuffle" not in request.parameters:
        model.set_params(shuffle=False)
    train, test = dataset.split(model.random_state)
    began = time.perf_counter()
    fit_or_keep_best(model, lambda: fit_rows(model, dataset, train))
    seconds = {"fit": time.perf_counter() - began}
    interrupted = model.trained.facts["stopped_by"] == "interrupt"
    model.trained.facts["file"] = {"columns": dataset.positions, "named": dataset.named}

    classes = getattr(model, "classes_", None)
    columns = prediction_columns(model, dataset.features, default_coverage(model))
    predicted = columns[[name for name in columns if name.startswith("prediction")]].to_numpy()
    predicted = predicted if classes is None else predicted[:, 0]
    metrics = {
        name: score(dataset.targets.iloc[r], predicted[r], classes) for name, r in (("train", train), ("test", test))
    }
    content = evidence.training_evidence(model) | {"data": dataset.summary, "metrics": metrics, "file": request.data}
    content |= {"rows": {"train": len(train), "test": len(test)}, "task": dataset.task}
    features = dataset.features.iloc[test]
    true = dataset.y.iloc[test]
    content["far_outside"] = features.index[model.far_outside(features)].tolist()
    if not interrupted:
        with suppress(KeyboardInterrupt):  # the model is worth more than these extras
            content["baselines"] = evidence.baselines(dataset, train, test)
            content["importance"] = evidence.permutation_importance(model, features, true).head(30).to_dict()
    if classes is None:
        shown = test[evidence.thinned(len(test))]
        content["sample"] = {"true": dataset.targets.to_numpy()[shown], "predicted": predicted[shown]}
    else:
        labels = list(map(label_text, classes))
        content["roc"] = roc_curves(pd.Index(classes).get_indexer(true), columns.iloc[test, 1:].to_numpy(), labels)

    split = np.full(len(columns), "train")
    split[test] = "test"
    table = beside(beside(dataset.targets, pd.DataFrame({"line": dataset.targets.index, "split": split})), columns)
    return Finished(model, content, {"predictions.csv": table}, dataset.fingerprint, seconds)
