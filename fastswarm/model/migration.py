"""Model files of earlier format versions, rewritten in memory as the current one."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

Header = dict[str, Any]


def from_version_1(header: Header, arrays: Mapping[str, np.ndarray]) -> tuple[Header, Mapping[str, np.ndarray]]:
    """Version 1 had one set of inputs, only dense layers, and what it knew of the training file among its facts."""
    moved = {**arrays, "inputs_0": arrays["inputs"]}
    members = [_member(network) for network in header["networks"]]
    current = header | {"schema": _schema(header), "members": members, "series": None}
    if not header["networks"][0]["classifies"]:
        del moved["classes"]  # an empty array
    if series := header["series"]:
        current["series"], of_series = _series(series)
        moved |= of_series
    else:
        current["table"] = {key: header[key] for key in ("target_names", "flat", "classes") if key in header}
    return current, moved


def _series(series: Header) -> tuple[Header, dict[str, np.ndarray]]:
    """The backbone and the networks took the same inputs, unscaled, and had an output for each step."""
    shape = series["shape"]
    lags = shape["lags"]
    depth = max(lags)
    past = shape["past_inputs"]
    inputs = past + shape["known_inputs"]
    steps = 1 if shape["recursive"] else shape["horizon"]
    reads = [(channel, -lag) for channel in range(past) for lag in lags[:6]]
    reads += [(channel, step) for channel in range(past, inputs) for step in range(steps)]
    reads += [(inputs + wave, 0) for wave in range(4 * len(shape["cycles"]))]
    channels, offsets = np.array(reads, np.int64).reshape(-1, 2).T
    calendar = {"step": "1D", "open_days": [0, 1, 2, 3, 4]} if series["step"] == "B" else {"step": series["step"]}
    entry = {
        "shape": shape | {"depth": depth, "season": series["season"], "reads": reads, "clock": "as-read"},
        "calendar": calendar if series["step"] else None,
        "backbones": [{"scale": 1.0}],
    }
    return entry, {
        "backbone_0": np.array(series["backbone"], float),
        "tap_summaries": np.zeros((depth, 1)),
        "tap_contrasts": np.array([[depth - np.array(lags)], [[depth] * len(lags)]]),
        "tap_channels": channels,
        "tap_offsets": offsets[None],
        "tap_constants": np.zeros((1, 0)),
        "tap_roughnesses": np.zeros((0, 2), np.int64),
        "correction_limits": np.tile([-np.inf, np.inf], (len(lags) + len(reads) + 1, 1)),
        "correction_weights": np.ones(1),  # its weight is part of its target scale
        "growths": np.ones((1, shape["horizon"])),
        "unrest_shares": np.zeros(1),
        "target_limits": np.array([[-np.inf], [np.inf]]),
    }


def _member(network: Header) -> Header:
    sizes = network["sizes"]
    layers = [
        {"kind": "dense", "inputs": inputs, "outputs": outputs, "activation": network["activation"]}
        for inputs, outputs in itertools.pairwise(sizes)
    ]
    layers[-1]["activation"] = None
    head = {"kind": "softmax" if network["classifies"] else "squared-error", "outputs": sizes[-1]}
    return {"inputs": 0, "layers": layers, "head": head}


def _schema(header: Header) -> Header:
    file = header["facts"].get("file", {})
    day_first = header["parameters"].get("day_first")
    spelling = {
        "na_values": header["facts"].get("na_values", []),
        "day_first": day_first if isinstance(day_first, bool) else None,
    }
    return {
        "features": header["features"],
        "named": file.get("named", header["named"]),
        "file_columns": file.get("columns", []),
        "spelling": spelling,
    }
