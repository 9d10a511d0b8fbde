"""A run's folder. Whatever step fails, it holds one whole run, and an earlier one is never replaced unasked.

A new run is written beside the earlier one, which is then copied aside. Only after that do its files give way,
its record first; the new files come in with the record last. So while the copy exists, a folder without a record
is one whose change was cut short, and `settle` puts the earlier run back.
"""

import filecmp
import itertools
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fastswarm.files import StrPath
from fastswarm.report.records import REPORT_FILE
from fastswarm.report.run_page import FIGURE_NAMES
from fastswarm.settings.experiments import FIGURE_FORMATS, MODEL_FILE

RECORD = "run.json"


@dataclass(frozen=True)
class Layout:
    """All that one kind of run may write. Whatever else the user keeps in the folder stays."""

    record: str
    others: Sequence[str]
    figures: Sequence[str]

    @property
    def top_files(self) -> list[str]:
        return [self.record, *self.others]

    @property
    def earlier(self) -> str:
        return f".earlier-{Path(self.record).stem}"

    def files_in(self, folder: Path) -> list[str]:
        """The record first."""
        figures = [f"figures/{name}.{suffix}" for name in self.figures for suffix in (*FIGURE_FORMATS, "csv")]
        return [name for name in self.top_files + figures if (folder / name).is_file()]


_TABLES = "predictions.csv", "history.csv", "forecast.csv"
_FIT = Layout(RECORD, (MODEL_FILE, "metrics.json", *_TABLES, REPORT_FILE, "report.html"), FIGURE_NAMES)


def unused_folder(stem: str) -> Path:
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for path in map(Path, names) if not path.exists())


def require_free(folder: Path, overwrite: bool, inputs: Iterable[StrPath | None] = (), layout: Layout = _FIT) -> None:
    if folder.exists() and not folder.is_dir():
        raise FileExistsError(f"{folder} is a file; --out takes a folder")
    settle(folder, layout)
    earlier = [folder / name for name in (*layout.top_files, "figures") if (folder / name).exists()]
    if earlier and not overwrite:
        raise FileExistsError(f"{folder} already holds {earlier[0].name}; choose another --out, or pass --overwrite")
    sources = {Path(source).resolve() for source in inputs if source}
    for path in earlier:
        if path.resolve() in sources:
            raise FileExistsError(f"{path} is this run's input; choose another --out")


@contextmanager
def staged(folder: Path, overwrite: bool, layout: Layout = _FIT) -> Iterator[Path]:
    """Yield a hidden folder to write a run in, which becomes the run of `folder` if the block succeeds."""
    created = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    stage = folder / f".partial-{secrets.token_hex(4)}"
    stage.mkdir()  # on Windows, files from tempfile's folders would stay private to their owner
    try:
        yield stage
        require_free(folder, overwrite, (), layout)  # another run may have finished meanwhile
        _change_over(folder, stage, layout)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        if created and not any(folder.iterdir()):
            folder.rmdir()


def _change_over(folder: Path, stage: Path, layout: Layout) -> None:
    copy = stage / layout.earlier
    copy.mkdir()
    for name in layout.files_in(folder):
        shutil.copy2(folder / name, _with_parent(copy / name))
    try:
        copy.rename(folder / layout.earlier)
        for name in layout.files_in(folder):
            (folder / name).unlink()
        for name in reversed(layout.files_in(stage)):
            (stage / name).replace(_with_parent(folder / name))
    finally:
        settle(folder, layout)


def settle(folder: Path, layout: Layout = _FIT) -> None:
    """End a change of runs: drop the earlier run's copy, after putting it back if the new run is not whole."""
    copy = folder / layout.earlier
    if not copy.is_dir():
        return
    if not (folder / layout.record).exists():
        try:
            _restore(folder, copy, layout)
        except OSError as error:
            raise OSError(f"the earlier run could not be put back ({error}), but is whole in {copy}") from error
    shutil.rmtree(copy, ignore_errors=True)


def _restore(folder: Path, copy: Path, layout: Layout) -> None:
    """A file that never changed is left alone, since it may be the one that another program holds open."""
    for name in layout.files_in(folder):
        if not ((copy / name).is_file() and filecmp.cmp(copy / name, folder / name, shallow=False)):
            (folder / name).unlink()
    for name in reversed(layout.files_in(copy)):
        if (folder / name).exists():
            continue
        try:
            shutil.copy2(copy / name, _with_parent(folder / name))
        except BaseException:
            (folder / name).unlink(missing_ok=True)  # a part of the record would pass for a whole run
            raise


def _with_parent(path: Path) -> Path:
    path.parent.mkdir(exist_ok=True)
    return path
