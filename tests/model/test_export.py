import ctypes
import json
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastswarm

HOSTILE = '*/ "quote" \\ ??/ 温度\n%s'
MODELS = {
    "committee": lambda: fastswarm.SwarmRegressor(effort="fast", bins=4, activation="silu", n_members=3),
    "classes": lambda: fastswarm.SwarmClassifier(effort="fast", activation="relu"),
    "pca": lambda: fastswarm.SwarmRegressor.from_recipe("bp", reduction="pca", activation="logistic"),
    "elm": lambda: fastswarm.SwarmELMClassifier(generations=1),
}


@pytest.fixture(params=MODELS)
def fitted(request, plant):
    X = plant.iloc[:, :3].rename(columns={"温度": HOSTILE}).replace("mill", '"mill*/')
    X[HOSTILE] += 1e9
    model = MODELS[request.param]().set_params(random_state=0)
    if hasattr(model, "predict_proba"):
        return model.fit(X, np.where(plant["wear"] > 6, HOSTILE, "ok")), X, model.predict_proba(X)
    return model.fit(X, np.c_[plant["wear"], -50 * plant["wear"]]), X, model.predict(X)


def test_onnx_matches(fitted, tmp_path):
    model, X, expected = fitted
    fastswarm.export(model, tmp_path / "model.onnx")
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    categories = json.loads(session.get_modelmeta().custom_metadata_map["features"])[2]["categories"]
    outputs = session.run(None, {"features": X.assign(machine=X["machine"].map(categories.index)).to_numpy(float)})
    assert_allclose(outputs[0], expected, rtol=1e-4, atol=1e-3)
    if hasattr(model, "classes_"):
        assert_array_equal(outputs[1], expected.argmax(axis=1))


def test_c_compiles_without_warnings_and_matches(fitted, tmp_path):
    model, X, expected = fitted
    fastswarm.export(model, tmp_path / "model.c")
    flags = "-std=c99 -pedantic -Wall -Wextra -Werror -shared -fPIC model.c -o model.so -lm"
    subprocess.run(["cc", *flags.split()], cwd=tmp_path, check=True)
    library = ctypes.CDLL(str(tmp_path / "model.so"))
    library.fastswarm_category.restype = ctypes.c_double
    assert ctypes.c_char_p.in_dll(library, "fastswarm_feature_names").value.decode() == HOSTILE
    codes = [library.fastswarm_category(2, text.encode()) for text in X["machine"]]
    features, outputs = np.ascontiguousarray(X.assign(machine=codes), float), np.empty_like(expected)
    for row, out in zip(features, outputs, strict=True):
        library.fastswarm_predict(row.ctypes, out.ctypes)
    assert_allclose(outputs, expected, rtol=1e-4, atol=1e-3)
    if hasattr(model, "classes_"):
        assert [library.fastswarm_classify(row.ctypes) for row in features] == list(expected.argmax(axis=1))
