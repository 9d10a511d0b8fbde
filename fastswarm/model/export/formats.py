"""`fastswarm.export`: a fitted model for use without Python."""

from pathlib import Path
from typing import Any

from fastswarm.files import StrPath, replacing
from fastswarm.model.export.c_source import c_source
from fastswarm.model.series_model import SeriesModel
from fastswarm.model.table_model import TableModel


def export(model: Any, path: StrPath, to: str | None = None) -> None:
    """Write a fitted estimator as ONNX (`to="onnx"`) or one C99 file (`to="c"`); by default the extension decides."""
    write_export(model.model_, path, (to or Path(path).suffix.lstrip(".")).lower())


def write_export(model: TableModel | SeriesModel, path: StrPath, to: str) -> None:
    if isinstance(model, SeriesModel):
        raise ValueError("forecasters cannot be exported; save them and forecast with fastswarm")
    if to not in _FORMATS:
        raise ValueError(f"a model can be exported to 'onnx' or 'c', not {to!r}")
    content = _FORMATS[to](model)
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def _c_bytes(model: TableModel) -> bytes:
    return c_source(model).encode("ascii")


def _onnx_bytes(model: TableModel) -> bytes:
    try:
        from fastswarm.model.export.onnx_model import onnx_model  # noqa: PLC0415 (optional)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("ONNX export needs the onnx package: pip install onnx") from error
    return onnx_model(model).SerializeToString()


_FORMATS = {"c": _c_bytes, "onnx": _onnx_bytes}
