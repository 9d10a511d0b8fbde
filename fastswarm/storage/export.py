"""`fastswarm.export`: a fitted model for use without Python."""

from pathlib import Path
from typing import Any

from fastswarm.files import StrPath, replacing
from fastswarm.storage.c_source import c_source


def export(model: Any, path: StrPath, to: str | None = None) -> None:
    """Write ONNX (`to="onnx"`) or one C99 file (`to="c"`); by default the path's extension decides."""
    to = (to or Path(path).suffix.lstrip(".")).lower()
    if model.trained.series:
        raise ValueError("forecasters cannot be exported; save them and forecast with fastswarm")
    if to == "c":
        content = c_source(model.trained).encode("ascii")
    elif to == "onnx":
        try:
            from fastswarm.storage.onnx_graph import onnx_model  # noqa: PLC0415 (optional)
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError("ONNX export needs the onnx package: pip install onnx") from error
        content = onnx_model(model.trained).SerializeToString()
    else:
        raise ValueError(f"a model can be exported to 'onnx' or 'c', not {to!r}")
    with replacing(path) as temporary:
        temporary.write_bytes(content)
