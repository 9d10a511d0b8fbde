"""A self-contained HTML page of text, tables and figures, whose figures are also saved as files."""

import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from fastswarm import __version__
from fastswarm.files import replacing, write_text
from fastswarm.notes import NoFont, Note

_INCHES = (4.8, 3.4)
_DPI = 300
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "fastswarm",
}


def cell_text(value: Any) -> str:
    if value is None or (isinstance(value, float) and value != value):
        return "undefined"
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def table_text(table: pd.DataFrame, most_rows: int | None = None, index: bool = True) -> str:
    with pd.option_context("display.unicode.east_asian_width", True):
        return table.map(cell_text).to_string(max_rows=most_rows, max_cols=30, index=index)


@dataclass
class Section:
    title: str
    lines: list[str] = field(default_factory=list)
    tables: list[pd.DataFrame] = field(default_factory=list)
    figures: list[tuple[str, str, Callable[[Any, Any], Any]]] = field(default_factory=list)  # name, caption, draw
    folded: bool = False

    def figure(self, name: str, caption: str, draw: Callable[[Any, Any], Any]) -> None:
        """`draw(plots, ax)` gets the plots module, so that matplotlib loads only if figures are wanted."""
        self.figures.append((name, caption, draw))


@dataclass
class Page:
    title: str
    subtitle: str
    sections: list[Section] = field(default_factory=list)

    def section(self, title: str, *lines: str, folded: bool = False) -> Section:
        self.sections.append(Section(title, list(lines), folded=folded))
        return self.sections[-1]

    def as_text(self, most_rows: int | None = 40) -> str:
        """The page without its figures and folded sections, for a terminal."""
        blocks = []
        for section in self.sections:
            if not section.folded and (section.lines or section.tables):
                tables = [table_text(table, most_rows) for table in section.tables]
                blocks.append("\n".join([f"{section.title}:", *section.lines, *tables]))
        return "\n\n".join(blocks)

    def write(self, folder: Path, figures: str) -> list[Note]:
        """Write report.html and, unless `figures` is "none", the figures. Returns notes for the user."""
        import jinja2  # noqa: PLC0415 (slow to import)

        drawings, notes = ({}, []) if figures == "none" else self._draw(folder / "figures", figures)
        templates = jinja2.Environment(loader=jinja2.PackageLoader("fastswarm.report", "."), autoescape=True)
        templates.filters["cell"] = cell_text
        html = templates.get_template("page.html.jinja").render(page=self, drawings=drawings, version=__version__)
        write_text(folder / "report.html", html)
        return notes

    def _draw(self, folder: Path, suffix: str) -> tuple[dict[str, str], list[Note]]:
        import matplotlib.style  # noqa: PLC0415 (slow to import)
        from matplotlib.figure import Figure  # noqa: PLC0415
        from matplotlib.layout_engine import TightLayoutEngine  # noqa: PLC0415

        from fastswarm.report import plots  # noqa: PLC0415

        drawings = {}
        with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for name, _, draw in (figure for section in self.sections for figure in section.figures):
                figure = Figure(figsize=_INCHES)
                svg = io.StringIO()
                draw(plots, figure.subplots())
                TightLayoutEngine().execute(figure)  # once, for both files
                with replacing(folder / f"{name}.{suffix}") as temporary:
                    figure.savefig(temporary, format=suffix, dpi=_DPI)
                with matplotlib.rc_context({"svg.fonttype": "none"}):  # the browser sets the text, in its own fonts
                    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
                drawings[name] = re.sub(r"^.*?(?=<svg)", "", svg.getvalue(), count=1, flags=re.DOTALL)
        lacks_font = any("missing from" in str(warning.message) for warning in caught)
        return drawings, [NoFont()] if lacks_font else []
