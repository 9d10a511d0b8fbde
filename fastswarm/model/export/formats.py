"""`fastswarm.export`: a fitted model for use without Python."""

from pathlib import Path
from typing import Any

from fastswarm.files import StrPath, replacing
from fastswarm.model.export.c_source import c_forecaster, c_source
from fastswarm.model.series_model import SeriesModel
from fastswarm.model.table_model import TableModel


def export(model: Any, path: StrPath, to: str | None = None, coverage: float | None = None) -> None:
    """Write a fitted estimator as ONNX (`to="onnx"`) or one C99 file (`to="c"`); by default the extension decides.

    A regressor's or a forecaster's has intervals of that `coverage`, or of 90%.
    """
    write_export(model.model_, path, (to or Path(path).suffix.lstrip(".")).lower(), coverage)


def write_export(model: TableModel | SeriesModel, path: StrPath, to: str, coverage: float | None) -> None:
    if to not in _FORMATS:
        raise ValueError(f"a model can be exported to 'onnx' or 'c', not {to!r}")
    if coverage and isinstance(model, TableModel) and model.target.classes is not None:
        raise ValueError("a classifier has no intervals; leave out the coverage")
    content = _FORMATS[to](model, coverage or model.calibration.default_coverage)
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def _c_bytes(model: TableModel | SeriesModel, coverage: float | None) -> bytes:
    source = c_source(model, coverage) if isinstance(model, TableModel) else c_forecaster(model, coverage)
    return source.encode("ascii")


def _onnx_bytes(model: TableModel | SeriesModel, coverage: float | None) -> bytes:
    try:
        from fastswarm.model.export.onnx_forecaster import onnx_forecaster  # noqa: PLC0415 (optional)
        from fastswarm.model.export.onnx_model import onnx_model  # noqa: PLC0415 (optional)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("ONNX export needs the onnx package: pip install onnx") from error
    proto = onnx_model(model, coverage) if isinstance(model, TableModel) else onnx_forecaster(model, coverage)
    return proto.SerializeToString()


_FORMATS = {"c": _c_bytes, "onnx": _onnx_bytes}
