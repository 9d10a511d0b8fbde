"""Command-line options made from the setting declarations, and the commands' output."""

import codecs
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from fastswarm.cli.command import Data, Model, Setting
from fastswarm.files import to_bytes, to_json
from fastswarm.language import ENGLISH, LANGUAGES, speaking, tr
from fastswarm.settings.experiments import FIGURE_FORMATS, names_of
from fastswarm.settings.kinds import Declared, Kind
from fastswarm.settings.optimum import REPEATED

INTERRUPTED = 130  # the exit status

Decorator = Callable[[Any], Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
DATA = Data(exists=True, path_type=Path)  # a folder stands for its files
MODEL = Model(exists=True, dir_okay=False, path_type=Path)
_ALIASES = {
    "random_state": ["--seed"],
    "hidden_layer_sizes": ["--hidden"],
    "past_inputs": ["--past"],
    "known_inputs": ["--known"],
}
_HEADINGS = {
    "ReadSettings": "Reading",
    "ColumnSettings": "Columns",
    "SensorSettings": "Several files, recordings and logs",
    "DataSettings": "Task and split",
    "Scoring": "Task and split",
    "SwarmSettings": "Optimiser",
    "NetworkSettings": "Model",
    "ClassifierSettings": "Classes",
    "ForecastSettings": "Forecast",
    "OptimumSettings": "Goals and inputs",
    "ExplanationSettings": "What to explain",
}

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
quiet = click.option("--quiet", "-q", is_flag=True, help="Show no progress.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace the files of an earlier run.")
figures = click.option(
    "--figures",
    type=click.Choice([*FIGURE_FORMATS, "none"], case_sensitive=False),
    default="png",
    help="Format of the figure files; 'none' also leaves them out of the report.",
)
language = click.option(
    "--language", type=click.Choice(LANGUAGES, case_sensitive=False), help="Of the report and figures; zh is Chinese."
)


def settings(*schemas: type[Declared], without: Iterable[str] = ()) -> Decorator:
    """Add an option for each declared setting. One that is not given stays None, so that recipes show through."""

    def decorate(command: click.Command) -> click.Command:
        taken = {*without, "verbose", "callback"}
        for schema in schemas:
            for name, default, kind, text in schema.declarations():
                if name in taken:
                    continue
                taken.add(name)
                owner = next(c for c in schema.__mro__ if name in inspect.get_annotations(c))
                flags = [f"--{name.replace('_', '-')}", *_ALIASES.get(name, []), name]
                heading = _HEADINGS.get(owner.__name__, "Options")
                option = Setting(flags, kind, heading, multiple=kind in REPEATED, help=_help(text, kind, default))
                command.params.append(option)
        return command

    return decorate


def _help(text: str, kind: Kind, default: Any) -> str:
    sentences = [text]
    if kind.as_typed:
        sentences.append(f"{'Also takes' if kind.is_flag else 'Takes'} {kind.as_typed}.")
    if kind in REPEATED:
        sentences.append("May be repeated.")
    if default not in (None, ()) and default is not False:
        shown = "on" if default is True else ",".join(map(str, default)) if isinstance(default, tuple) else default
        sentences.append(f"[default: {shown}]")
    return " ".join(sentences)


def given(options: Mapping[str, Any], schema: type[Declared] | None = None) -> dict[str, Any]:
    """The options that the user gave; with a schema, those that it declares, checked."""
    values = {name: value for name, value in options.items() if value not in (None, ())}
    return (
        values if schema is None else schema.read({name: values[name] for name in values if name in names_of(schema)})
    )


def printable(text: str) -> str:
    """A file's text must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c in "\n\u3000" else repr(c)[1:-1] for c in text)


def note(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(f"note: {printable(line)}", err=True)


def show(result: Any, text: str, as_json: bool) -> None:
    if as_json:
        is_utf8 = codecs.lookup(sys.stdout.encoding).name == "utf-8"  # escapes read alike in any other encoding
        click.echo(to_bytes(to_json(result, is_ascii=not is_utf8)))
    else:
        click.echo(printable(text).encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def show_results(result: dict[str, Any], text: str, language: str | None, as_json: bool) -> None:
    """With the name of their folder."""
    with speaking((language or ENGLISH).lower()):
        show(result, "\n\n".join([text, tr("Results are in {folder}", folder=result["out"])]), as_json)


def require_new(out: Path, overwrite: bool, inputs: Iterable[Path]) -> None:
    if out.is_dir():
        raise IsADirectoryError(f"{out} is a folder; --out takes a file")
    if out.exists() and any(map(out.samefile, inputs)):
        raise FileExistsError(f"{out} is an input of this command; choose another --out")
    if out.exists() and not overwrite:
        raise FileExistsError(f"{out} exists; choose another --out, or pass --overwrite")
