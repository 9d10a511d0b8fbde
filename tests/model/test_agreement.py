"""On random tables in every format, `fit`, `predict`, the loaded model, C and ONNX all give the same predictions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import scipy.io
import xlwt
from numpy.testing import assert_allclose

import fastswarm
from tests.reference.exports import CModel, OnnxModel

pytestmark = [pytest.mark.usefixtures("workdir"), pytest.mark.filterwarnings("ignore::UserWarning")]

ROWS = 90
MATRICES = ["npy", "mat"]
FORMATS = ["csv", "european.csv", "tsv", "xlsx", "xls", "ods", "parquet", *MATRICES]
NAMES = ["温度", "load", "450", "550.5", "air speed", "smoker", "sensor_column1", "grade", "x"]
VOCABULARIES = [
    ["01", "02", "03", "A1", "B2"],
    ["NA", "EU", "AS"],
    ["poor", "average", "good"],
    ["smoker", "non-smoker"],
    ["内圈", "外圈", "New York"],
    ["True", "False"],
    ["Co", "CO", "Fe"],
]


@dataclass
class Drawn:
    features: pd.DataFrame
    target: np.ndarray
    named: bool


def draw_table(rng, numbers_only):
    columns, effect = {}, np.zeros(ROWS)
    for name in rng.choice(NAMES, rng.integers(2, 6), replace=False):
        if numbers_only or rng.random() < 0.5:
            values = pd.Series(rng.uniform(-2, 9, ROWS) * 10.0 ** rng.integers(4)).round(rng.choice([1, 2, 3]))
            effect += values / values.std()
        else:
            values = pd.Series(rng.choice(VOCABULARIES[rng.integers(len(VOCABULARIES))], ROWS), dtype=object)
            effect += pd.factorize(values)[0]
        has_gaps = bool(columns) and rng.random() < 0.4  # a row with no cell at all is not a row
        columns[str(name)] = values.mask(rng.random(ROWS) < 0.15) if has_gaps else values
    target = np.where(effect > np.median(effect), "high", "low") if rng.random() < 0.3 else effect.round(2)
    if numbers_only:
        target = np.asarray(effect.round(2))
    return Drawn(pd.DataFrame(columns), np.asarray(target), named=not numbers_only and rng.random() < 0.75)


def write(frame, stem, form, named):
    path = f"{stem}.{form}"
    if form == "npy":
        np.save(path, frame.to_numpy(float))
    elif form == "mat":
        scipy.io.savemat(path, {"data": frame.to_numpy(float)})
    elif form == "parquet":
        (frame if named else frame.set_axis(range(frame.shape[1]), axis=1)).to_parquet(path, index=False)
    elif form == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("data")
        cells = np.vstack([frame.columns, frame]) if named else frame.to_numpy(object)
        for (row, column), value in np.ndenumerate(cells):
            sheet.write(row, column, None if pd.isna(value) else value)
        book.save(path)
    elif form in {"xlsx", "ods"}:
        frame.to_excel(path, header=named, index=False)
    else:
        separator, decimal = {"csv": ",.", "european.csv": ";,", "tsv": "\t."}[form]
        frame.to_csv(path, sep=separator, decimal=decimal, header=named, index=False)
    return path


def outputs_in(path):
    table = pd.read_csv(path)
    probabilities = table.filter(like="probability_")
    return (probabilities if probabilities.shape[1] else table[["prediction"]]).to_numpy()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", FORMATS)
def test_every_way_to_predict_agrees(form, seed, command):
    rng = np.random.default_rng([seed, FORMATS.index(form)])
    table = draw_table(rng, numbers_only=form in MATRICES)
    training = write(table.features.assign(y=table.target), "train", form, table.named)
    header = "" if form in [*MATRICES, "parquet"] else f"--header-row {int(table.named)}"
    decimal = "--decimal ," if form == "european.csv" else ""
    command(f"fit {training} {header} {decimal} --effort fast --hidden 6 --seed {seed} --figures none --out r")
    model = fastswarm.load("r/model.npz")
    outputs = model.predict_proba if hasattr(model, "classes_") else lambda X: model.predict(X)[:, None]

    chosen = rng.choice(ROWS, rng.choice([1, 2, 3, 12]), replace=False)
    expected = outputs_in("r/predictions.csv")[chosen]
    rows = table.features.iloc[chosen]
    new = rows.iloc[:, rng.permutation(rows.shape[1])] if table.named else rows
    for other in {form, str(rng.choice(FORMATS[:-2]))}:
        path = write(new, "new", other, table.named)
        command(
            f"predict r/model.npz {path} --out p.csv --overwrite" + " --decimal ," * (other != form and "eur" in other)
        )
        assert_allclose(outputs_in("p.csv"), expected, atol=1e-6, err_msg=other)
    assert_allclose(outputs(model.read_table(write(new, "new", form, table.named))), expected, atol=1e-6)
    by_model_names = rows.set_axis([feature.name for feature in model.model_.schema.used], axis=1)
    assert_allclose(outputs(new if table.named else by_model_names), expected, atol=1e-6)
    for export in CModel, OnnxModel:
        assert_allclose(export(model).predict(by_model_names), expected, atol=1e-3)
