"""One run on a table: split, train, score and write the results."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastswarm.data.cells import label_text
from fastswarm.data.dataset import Dataset
from fastswarm.data.inspection import summarise
from fastswarm.data.writing import write_table
from fastswarm.experiments import evidence, folder
from fastswarm.experiments.metrics import score
from fastswarm.experiments.models import fit_rows, make_estimator
from fastswarm.experiments.predictions import beside, default_coverage, prediction_columns
from fastswarm.files import to_json, write_text
from fastswarm.report.curves import roc_curves
from fastswarm.report.findings import findings
from fastswarm.report.records import RUN_FORMAT_VERSION, read_record
from fastswarm.report.run_page import run_page
from fastswarm.settings.seeds import resolve_seed


@dataclass
class Request:
    """Everything that decides a run's result; run.json records it."""

    data: str
    data_settings: dict[str, Any] = field(default_factory=dict)
    model: str = "network"
    recipe: str = "default"
    parameters: dict[str, Any] = field(default_factory=dict)

    def estimator(self, task: str, verbose: bool) -> Any:
        """Also fixes the seed, if there was none."""
        estimator = make_estimator(self.model, task, self.recipe, self.parameters)
        self.parameters["random_state"] = resolve_seed(estimator.random_state)
        return estimator.set_params(random_state=self.parameters["random_state"], verbose=verbose)


def read_request(path: Path) -> tuple[Request, dict[str, Any]]:
    """The request in a run.json, and the whole record."""
    record = read_record(path, "request", "task", "data_sha256")
    blank, stored = vars(Request("")), record["request"]
    if not isinstance(stored, dict) or {k: type(v) for k, v in stored.items()} != {
        k: type(v) for k, v in blank.items()
    }:
        raise ValueError(f"{path} is damaged: its request must have {', '.join(blank)}")
    return Request(**stored), record


@dataclass
class Finished:
    model: Any
    content: dict[str, Any]  # for the report
    tables: dict[str, pd.DataFrame]  # by file name
    data_hash: str
    seconds: dict[str, float]


def run_on_table(request: Request, dataset: Dataset, verbose: bool = False) -> Finished:
    """Ctrl-C during training does not raise: the result is the best model so far, marked as interrupted."""
    model = request.estimator(dataset.task, verbose)
    if dataset.settings.split == "ordered" and "shuffle" not in request.parameters:
        model.set_params(shuffle=False)
    (train, test), began = dataset.split(model.random_state), time.perf_counter()
    fit_or_keep_best(model, lambda: fit_rows(model, dataset, train))
    seconds, interrupted = {"fit": time.perf_counter() - began}, model.trained.facts["stopped_by"] == "interrupt"
    model.trained.facts["file"] = {"columns": dataset.positions, "named": dataset.named}

    classes, columns = (
        getattr(model, "classes_", None),
        prediction_columns(model, dataset.features, default_coverage(model)),
    )
    predicted = columns[[name for name in columns if name.startswith("prediction")]].to_numpy()
    predicted = predicted if classes is None else predicted[:, 0]
    metrics = {
        name: score(dataset.targets.iloc[r], predicted[r], classes) for name, r in (("train", train), ("test", test))
    }
    content = evidence.training_evidence(model) | {"data": summarise(dataset), "metrics": metrics, "file": request.data}
    content |= {"rows": {"train": len(train), "test": len(test)}, "task": dataset.task}
    features, true = dataset.features.iloc[test], dataset.y.iloc[test]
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


def fit_or_keep_best(model: Any, fit: Any) -> None:
    try:
        fit()
    except KeyboardInterrupt:
        if not hasattr(model, "trained_"):
            raise


def write_run(finished: Finished, request: Request, out: Path, figures: str, overwrite: bool) -> None:
    trained, content = finished.model.trained, finished.content
    interrupted = trained.facts["stopped_by"] == "interrupt"
    content |= {"format_version": RUN_FORMAT_VERSION, "findings": findings(content)}
    trained.facts["na_values"] = request.data_settings.get("na_values", ())
    with folder.staged(out, overwrite) as stage:
        finished.model.save(stage / "model.npz")
        for name, table in (finished.tables | {"history.csv": trained.history}).items():
            write_table(stage / name, table)
        write_text(stage / "metrics.json", to_json(metrics_record(content)))
        write_text(stage / "report.json", to_json(content))
        began, page = time.perf_counter(), run_page(read_record(stage / "report.json"))
        try:
            content["data"]["notes"] += page.write(stage, "none" if interrupted else figures)
        except KeyboardInterrupt:  # keep the model; `fastswarm report` can draw the figures later
            page.write(stage, "none")
        record = {
            "seed": trained.seed,
            "task": content["task"],
            "interrupted": interrupted,
            "request": vars(request),
            "data_sha256": finished.data_hash,
            "resolved_settings": trained.settings,
            **{key: value for key, value in trained.facts.items() if key != "seconds"},
            "seconds": finished.seconds | trained.facts["seconds"] | {"report": time.perf_counter() - began},
        }
        write_text(stage / folder.RECORD, to_json(record | folder.environment()))


def metrics_record(content: dict[str, Any]) -> dict[str, Any]:
    record = {key: content[key] for key in ("task", "seed", "rows", "baselines") if key in content}
    return record | content["metrics"] | {"interrupted": content["facts"]["stopped_by"] == "interrupt"}
