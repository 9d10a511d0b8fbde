"""The model file: an .npz of plain arrays and one JSON text. docs/model-files.md gives the layout."""

import io
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from fastswarm import __version__
from fastswarm.files import StrPath, replacing, to_bytes, to_json
from fastswarm.networks.architecture import Architecture
from fastswarm.networks.committee import Committee, Member
from fastswarm.storage.trained import Trained, history_frame
from fastswarm.tables.encoding import Encoder, Feature

FORMAT = "fastswarm-model"
FORMAT_VERSION = 1
_PLAIN_FIELDS = "seed", "settings", "facts", "named", "target_names", "flat", "series"
_MOST_BYTES = 4 << 30


def write_model(path: StrPath, estimator: str, parameters: dict[str, Any], trained: Trained) -> None:
    networks = [*trained.committee.members, trained.start]
    if hasattr(parameters["random_state"], "bytes"):
        parameters = parameters | {"random_state": trained.seed}
    if isinstance(parameters.get("class_weight"), dict):  # as pairs, since JSON keys can only be text
        parameters = parameters | {"class_weight": list(parameters["class_weight"].items())}
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "estimator": estimator,
        "parameters": parameters,
        "features": [asdict(feature) for feature in trained.encoder.features],
        "networks": [asdict(network.architecture) for network in networks],
        **{name: getattr(trained, name) for name in _PLAIN_FIELDS},
    }
    arrays: dict[str, Any] = {
        "inputs": trained.committee.inputs,
        "target_scale": trained.committee.target_scale,
        "ranges": trained.ranges,
        "residuals": trained.residuals,
        "history": trained.history.to_numpy(float),
        "loss_curve": trained.loss_curve,
        **{f"weights_{index}": network.weights for index, network in enumerate(networks)},
    }
    if trained.classes.dtype.kind in "OT":
        header["classes"] = trained.classes
    else:
        arrays["classes"] = trained.classes
    np.savez(archive := io.BytesIO(), header=np.frombuffer(to_bytes(to_json(header)), np.uint8), **arrays)
    with replacing(path) as temporary:
        temporary.write_bytes(archive.getvalue())


def read_model(path: StrPath) -> tuple[str, dict[str, Any], Trained]:
    """The estimator's class name, its parameters and its fitted state."""
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file) as arrays:
                assert arrays.zip
                if sum(entry.file_size for entry in arrays.zip.infolist()) > _MOST_BYTES:
                    raise ValueError("it is larger than any model")
                header = json.loads(arrays["header"].tobytes())
                if header["format"] != FORMAT:
                    raise ValueError("it has another format")
                if header["format_version"] <= FORMAT_VERSION:
                    return header["estimator"], dict(header["parameters"]), _read_trained(header, arrays)
        except Exception as error:  # the zip, array and JSON parsers each fail in many ways
            raise ValueError(f"{path} is not a fastswarm model file, or is damaged ({error})") from error
    raise ValueError(f"{path} has format version {header['format_version']}; upgrade fastswarm to open it")


def _read_trained(header: dict[str, Any], arrays: Any) -> Trained:
    *members, start = (
        Member(
            Architecture(tuple(map(int, n["sizes"])), n["activation"], bool(n["classifies"])), arrays[f"weights_{i}"]
        )
        for i, n in enumerate(header["networks"])
    )
    return Trained(
        encoder=Encoder(tuple(Feature(f["name"], f["kind"], tuple(f["categories"])) for f in header["features"])),
        committee=Committee(arrays["inputs"], tuple(members), arrays["target_scale"]),
        start=start,
        history=history_frame(arrays["history"]),
        classes=np.array(header["classes"], object) if "classes" in header else arrays["classes"],
        **{name: arrays[name] for name in ("ranges", "residuals", "loss_curve")},
        **{name: header[name] for name in _PLAIN_FIELDS},
    )
