"""How a command reads its words and shows its help."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from fastswarm.settings.experiments import MODEL_FILE
from fastswarm.settings.kinds import Kind
from fastswarm.settings.network import NetworkSettings

OWN_PROCESS = object()  # as a context's object: no other program shares this process
_GENERAL = "Options"


class Setting(click.Option):
    """An option that is made from a declared setting."""

    def __init__(self, flags: Sequence[str], kind: Kind, heading: str = _GENERAL, **options: Any) -> None:
        super().__init__(flags, metavar="VALUE", **options)
        self.kind = kind
        self.heading = heading

    def get_help_record(self, ctx: click.Context) -> tuple[str, str]:
        flags = ", ".join(self.opts)
        return f"{flags}, {self.negation}" if self.kind.is_flag else f"{flags} VALUE", self.help or ""

    @property
    def negation(self) -> str:
        return self.opts[0].replace("--", "--no-", 1)


class Data(click.Path):
    """A file, a folder, or a pattern, which Windows leaves to the program."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(value).expanduser()
        return path if {"*", "?"} & set(str(path)) else super().convert(path, param, ctx)


class Model(click.Path):
    """A model file, or the folder of the run that saved it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(Path(value, MODEL_FILE) if Path(value).is_dir() else value, param, ctx)


class Command(click.Command):
    """`--help` shows the `essentials` and the `example`, and `--help-all` every option under headings."""

    def __init__(self, *arguments: Any, essentials: str = "", example: str = "", **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._essentials = essentials.split()
        self._example = example
        if essentials:
            self.params.append(
                click.Option(
                    ["--help-all"], is_flag=True, is_eager=True, expose_value=False, callback=self._show_everything
                )
            )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _refuse_spilled_test_files(args)
        flags = [own for own in self.params if isinstance(own, Setting) and own.kind.is_flag]
        kinds = {name: own.kind for own in flags for name in own.opts}
        negations = {own.negation: f"{own.opts[0]}=false" for own in flags}
        words = [
            f"{word}=true" if word in kinds and not kinds[word].takes(following) else negations.get(word, word)
            for word, following in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, words)

    def invoke(self, ctx: click.Context) -> Any:
        draws = (ctx.params.get("figures", "none") or "png").lower() != "none"
        if draws and ctx.obj is OWN_PROCESS:
            from fastswarm.cores import threads_for
            from fastswarm.report.painters import painters

            asked = ctx.params.get("jobs") or ctx.params.get("n_jobs")  # a study's, or one fit's
            n_jobs = NetworkSettings.read({"n_jobs": asked})["n_jobs"]
            ctx.with_resource(painters(threads_for(n_jobs)))
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self._example:
            with formatter.section("Example"):
                formatter.write(f"  {ctx.command_path} {self._example}\n")
        options = {own.name: own for own in self.get_params(ctx) if isinstance(own, click.Option)}
        options.pop("help_all", None)
        sections: dict[str, list[click.Option]] = {_GENERAL: []}
        if is_short := bool(self._essentials) and not ctx.meta.get("everything"):
            sections[_GENERAL] = [options[name] for name in self._essentials]
        else:
            for own in options.values():
                sections.setdefault(getattr(own, "heading", _GENERAL), []).append(own)
        for heading, listed in sections.items():
            with formatter.section(heading):
                formatter.write_dl([record for own in listed if (record := own.get_help_record(ctx))])
        if is_short:
            formatter.write(f"\n--help-all lists all {len(options)} options.\n")

    def _show_everything(self, ctx: click.Context, _: click.Parameter, is_asked: bool) -> None:
        if is_asked:
            ctx.meta["everything"] = True
            click.echo(ctx.get_help())
            ctx.exit()


def _refuse_spilled_test_files(words: Sequence[str]) -> None:
    """A shell turns `--test held/*.csv` into one test file, and more that would silently be trained on."""
    for place, word in enumerate(words[:-2]):
        if word == "--test":
            test, following = map(Path, words[place + 1 : place + 3])
            is_alike = os.path.isfile(following) and (following.parent, following.suffix) == (test.parent, test.suffix)
            if is_alike and any(map(os.path.exists, words[:place])):
                raise click.UsageError(
                    f"{following} would be trained on; put a pattern for --test in quotes, or all DATA before --test"
                )
