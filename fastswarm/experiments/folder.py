"""A run's folder. Its files appear together, and an earlier run's are never replaced unasked."""

import itertools
import platform
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastswarm import __version__
from fastswarm.kernels.machine import host
from fastswarm.kernels.machine.parallel import usable_cores
from fastswarm.report.records import RUN_FORMAT_VERSION
from fastswarm.report.run_page import FIGURE_NAMES
from fastswarm.settings.experiments import FIGURE_FORMATS

RECORD = "run.json"  # written last: a folder without it holds no finished run
_FILES = (
    RECORD,
    "model.npz",
    "metrics.json",
    "predictions.csv",
    "history.csv",
    "forecast.csv",
    "report.json",
    "report.html",
)


def unused_folder(stem: str) -> Path:
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for path in map(Path, names) if not path.exists())


def _earlier_files(folder: Path) -> list[Path]:
    return [folder / name for name in (*_FILES, "figures") if (folder / name).exists()]


def require_free(folder: Path, overwrite: bool, inputs: list[Any]) -> None:
    if folder.exists() and not folder.is_dir():
        raise FileExistsError(f"{folder} is a file; --out takes a folder")
    earlier = _earlier_files(folder)
    if earlier and not overwrite:
        raise FileExistsError(f"{folder} already holds {earlier[0].name}; choose another --out, or pass --overwrite")
    if clash := [path for path in earlier for source in inputs if source and path.resolve() == Path(source).resolve()]:
        raise FileExistsError(f"{clash[0]} is this run's input; choose another --out")


@contextmanager
def staged(folder: Path, overwrite: bool) -> Iterator[Path]:
    """Yield a hidden folder to write in, and move its files into `folder` if the block succeeds."""
    created = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    stage = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder))
    try:
        yield stage
        require_free(folder, overwrite, [])  # another run may have finished meanwhile
        _remove_earlier_run(folder)
        for file in sorted(filter(Path.is_file, stage.rglob("*")), key=lambda file: file.name == RECORD):
            target = folder / file.relative_to(stage)
            target.parent.mkdir(exist_ok=True)
            file.replace(target)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        if created and not any(folder.iterdir()):
            folder.rmdir()


def _remove_earlier_run(folder: Path) -> None:
    """Only files that a run writes: whatever else the user keeps there stays."""
    for path in _earlier_files(folder):
        if path.is_file():
            path.unlink()
    for name, suffix in itertools.product(FIGURE_NAMES, FIGURE_FORMATS):
        (folder / "figures" / f"{name}.{suffix}").unlink(missing_ok=True)


def environment() -> dict[str, Any]:
    libraries = {name: version(name) for name in ("numba", "numpy", "pandas", "scikit-learn")}
    return {
        "format_version": RUN_FORMAT_VERSION,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"fastswarm": __version__, "python": platform.python_version(), **libraries},
        "cpu": {"name": host.CPU_NAME, "machine": platform.machine(), "lanes": host.LANES, "cores": usable_cores()},
    }
