"""Draw users' text literally, in a font that has its characters."""

import functools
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
    for text in _beyond_ascii(figure):
        fonts = [_font(family) for family in text.get_fontfamily()]
        characters = set(text.get_text()) - {"\n"}
        missing |= {own for own in characters if not any(font.get_char_index(ord(own)) for font in fonts)}
    return missing


def pdf_font_type(figure: Figure) -> int:
    """TrueType, which journals ask for, unless a font has PostScript outlines: matplotlib would mislabel those."""
    families = {family for text in _beyond_ascii(figure) for family in text.get_fontfamily()}
    versions = [_font(family).get_sfnt_table("maxp")["version"] for family in families]
    return 42 if all(major == 1 for major, _ in versions) else 3


def _beyond_ascii(figure: Figure) -> list[Text]:
    return [text for text in figure.findobj(Text) if text.get_visible() and not text.get_text().isascii()]


def _font(family: str) -> Any:
    return font_manager.get_font(font_manager.findfont(font_manager.FontProperties([family])))


def short(label: object) -> str:
    text = "".join(character if character.isprintable() else " " for character in str(label))
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
