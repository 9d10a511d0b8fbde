from pathlib import Path
from typing import Any

import click

from fastswarm.cli import options, runs
from fastswarm.settings.reading import DataSettings


@options.settings(DataSettings, without=["split", "test_fraction", "test", "test_part"])
@click.command("inspect", cls=options.Command)
@click.argument("data", type=options.FILE)
@options.as_json
def command(data: Path, as_json: bool, **values: Any) -> None:
    """Show how a file is read, and what to check before training on it."""
    settings = DataSettings(**options.given(values, DataSettings))
    import pandas as pd

    from fastswarm.report.page import Page
    from fastswarm.tables.inspection import describe
    from fastswarm.tables.reading.table import Source

    account = describe(Source(data, settings).read(), settings)
    page = Page("", "")
    facts = [f"{name}: {value!r}" for name, value in account["read"].items()]
    page.section("Read", *facts, f"rows: {account['rows']:,}")
    page.section("Columns").tables.append(pd.DataFrame(account["columns"]).set_index("number").rename_axis(None))
    if "task" in account:
        section = page.section("For fit", runs.short_form(account, inferred=settings.task == "auto"))
        section.tables += [pd.DataFrame({"rows": account["class_counts"]})] * bool(account["class_counts"])
    for title in "notes", "warnings", "problems":
        page.section(title.capitalize(), *account.get(title, []))
    options.show(account, page.as_text(most_rows=None), as_json)
