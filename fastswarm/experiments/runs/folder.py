"""A run's folder. Whatever step fails, it holds one whole run, and an earlier one is never replaced unasked.

A new run is written beside the earlier one, which is then copied aside. Only after that do its files give way,
`run.json` first; the new files come in with `run.json` last. So while the copy exists, a folder without `run.json`
is one whose change was cut short, and `settle` puts the earlier run back.
"""

import filecmp
import itertools
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fastswarm.files import StrPath
from fastswarm.report.records import REPORT_FILE
from fastswarm.report.run_page import FIGURE_NAMES
from fastswarm.settings.experiments import FIGURE_FORMATS

RECORD = "run.json"
_EARLIER = ".earlier-run"
_TABLES = "predictions.csv", "history.csv", "forecast.csv"
_TOP_FILES = RECORD, "model.npz", "metrics.json", *_TABLES, REPORT_FILE, "report.html"
# All that a run may write. Whatever else the user keeps in the folder stays.
_FILES = *_TOP_FILES, *(f"figures/{name}.{suffix}" for name in FIGURE_NAMES for suffix in (*FIGURE_FORMATS, "csv"))


def unused_folder(stem: str) -> Path:
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for path in map(Path, names) if not path.exists())


def require_free(folder: Path, overwrite: bool, inputs: Iterable[StrPath | None] = ()) -> None:
    if folder.exists() and not folder.is_dir():
        raise FileExistsError(f"{folder} is a file; --out takes a folder")
    settle(folder)
    earlier = [folder / name for name in (*_TOP_FILES, "figures") if (folder / name).exists()]
    if earlier and not overwrite:
        raise FileExistsError(f"{folder} already holds {earlier[0].name}; choose another --out, or pass --overwrite")
    sources = {Path(source).resolve() for source in inputs if source}
    for path in earlier:
        if path.resolve() in sources:
            raise FileExistsError(f"{path} is this run's input; choose another --out")


@contextmanager
def staged(folder: Path, overwrite: bool) -> Iterator[Path]:
    """Yield a hidden folder to write a run in, which becomes the run of `folder` if the block succeeds."""
    created = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    stage = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder))
    try:
        yield stage
        require_free(folder, overwrite)  # another run may have finished meanwhile
        _change_over(folder, stage)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        if created and not any(folder.iterdir()):
            folder.rmdir()


def _change_over(folder: Path, stage: Path) -> None:
    copy = stage / _EARLIER
    copy.mkdir()
    for name in _run_files(folder):
        shutil.copy2(folder / name, _with_parent(copy / name))
    try:
        copy.rename(folder / _EARLIER)
        for name in _run_files(folder):
            (folder / name).unlink()
        for name in reversed(_run_files(stage)):
            (stage / name).replace(_with_parent(folder / name))
    finally:
        settle(folder)


def settle(folder: Path) -> None:
    """End a change of runs: drop the earlier run's copy, after putting it back if the new run is not whole."""
    copy = folder / _EARLIER
    if not copy.is_dir():
        return
    if not (folder / RECORD).exists():
        try:
            _restore(folder, copy)
        except OSError as error:
            raise OSError(f"the earlier run could not be put back ({error}), but is whole in {copy}") from error
    shutil.rmtree(copy, ignore_errors=True)


def _restore(folder: Path, copy: Path) -> None:
    """A file that never changed is left alone, since it may be the one that another program holds open."""
    for name in _run_files(folder):
        if not ((copy / name).is_file() and filecmp.cmp(copy / name, folder / name, shallow=False)):
            (folder / name).unlink()
    for name in reversed(_run_files(copy)):
        if (folder / name).exists():
            continue
        try:
            shutil.copy2(copy / name, _with_parent(folder / name))
        except BaseException:
            (folder / name).unlink(missing_ok=True)  # a part of run.json would pass for a whole run
            raise


def _run_files(folder: Path) -> list[str]:
    """Those that are there, `run.json` first."""
    return [name for name in _FILES if (folder / name).is_file()]


def _with_parent(path: Path) -> Path:
    path.parent.mkdir(exist_ok=True)
    return path
