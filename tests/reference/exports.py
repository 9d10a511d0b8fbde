"""Run a model's exports on a DataFrame, as docs/model-files.md tells their users to."""

import ctypes
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd

import fastswarm


class CModel:
    def __init__(self, model):
        self._features = model.model_.schema.used
        self._outputs = model.model_.committee.head.outputs
        with tempfile.TemporaryDirectory() as folder:
            fastswarm.export(model, Path(folder, "model.c"))
            flags = "-std=c99 -pedantic -Wall -Wextra -Werror -shared -fPIC model.c -o model.so -lm"
            subprocess.run(["cc", *flags.split()], cwd=folder, check=True)
            self._library = ctypes.CDLL(str(Path(folder, "model.so")))
        self._library.fastswarm_category.restype = ctypes.c_double

    def _value(self, place, cell):
        if not self._features[place].labels:
            return cell
        return self._library.fastswarm_category(place, None if pd.isna(cell) else str(cell).encode())

    def predict(self, frame):
        rows = frame[[feature.name for feature in self._features]].to_numpy(object)
        features = np.array([[self._value(*cell) for cell in enumerate(row)] for row in rows], float)
        outputs = np.empty((len(frame), self._outputs))
        for row, out in zip(features, outputs, strict=True):
            self._library.fastswarm_predict(row.ctypes, out.ctypes)
        return outputs


class OnnxModel:
    def __init__(self, model):
        with tempfile.TemporaryDirectory() as folder:
            fastswarm.export(model, Path(folder, "model.onnx"))
            self._session = onnxruntime.InferenceSession(Path(folder, "model.onnx"))
        self._features = json.loads(self._session.get_modelmeta().custom_metadata_map["features"])

    def predict(self, frame):
        columns = [_indices(frame[feature["name"]], feature["categories"]) for feature in self._features]
        return self._session.run(None, {"features": np.array(columns, float).T})[0]


def _indices(column, categories):
    if not categories:
        return column
    known = {text: index for index, text in enumerate(categories)}
    return [np.nan if pd.isna(cell) else known.get(str(cell), -2) for cell in column]
