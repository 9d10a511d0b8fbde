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
        moved["backbone"] = np.array(series["backbone"], float)
        current["series"] = {"stepping": series, "correction_weight": 1.0}  # the weight is part of its target scale
    else:
        current["table"] = {key: header[key] for key in ("target_names", "flat", "classes") if key in header}
    return current, moved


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
