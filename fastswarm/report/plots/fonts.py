"""Draw users' text literally, in a font that has its characters."""

import functools
from collections.abc import Container
from contextlib import suppress
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure
from matplotlib.text import Text

_CJK_FAMILIES = (
    "Noto Sans CJK SC,Noto Sans SC,Source Han Sans SC,Microsoft YaHei,PingFang SC,Hiragino Sans GB,SimHei,"
    "WenQuanYi Micro Hei,WenQuanYi Zen Hei,Noto Sans CJK JP,Heiti TC,SimSun,Arial Unicode MS,Droid Sans Fallback"
).split(",")
_LONGEST_LABEL = 36


@functools.cache
def cjk_family() -> str | None:
    manager = font_manager.fontManager

    def installed() -> str | None:
        names = {font.name for font in manager.ttflist}
        return next((family for family in _CJK_FAMILIES if family in names), None)

    if not installed():  # matplotlib's list of fonts does not notice ones that were installed later
        for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
            with suppress(OSError, RuntimeError, ValueError):
                manager.addfont(path)
    return installed()


def has_cjk(text: str) -> bool:
    return any(character >= "\u2e80" for character in text)


def literal(texts: Any) -> None:
    """Keep matplotlib from reading $ as mathematics in these Text objects, and give them a CJK font if needed."""
    for text in texts:
        text.set_parse_math(False)
        if has_cjk(text.get_text()) and (family := cjk_family()):
            text.set_fontfamily([*rcParams["font.family"], family])


def missing_characters(figure: Figure) -> set[str]:
    """Those that it would draw as boxes."""
    missing = set()
    for text in figure.findobj(Text):
        if text.get_visible() and not text.get_text().isascii():
            charmaps = [_charmap(family) for family in text.get_fontfamily()]
            own = text.get_text().replace("\n", "")
            missing |= {character for character in own if not any(ord(character) in known for known in charmaps)}
    return missing


@functools.cache
def _charmap(family: str) -> Container[int]:
    return font_manager.get_font(font_manager.findfont(font_manager.FontProperties([family]))).get_charmap()


def short(label: object) -> str:
    text = "".join(character if character.isprintable() else " " for character in str(label))
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
