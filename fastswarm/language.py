"""The language of reports, figures and notes. Translations are gettext catalogues in locale/."""

import functools
import gettext
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

ENGLISH = "en"
LANGUAGES = ENGLISH, "zh"

_current = ContextVar("language", default=ENGLISH)


def current_language() -> str:
    return _current.get()


@contextmanager
def speaking(language: str) -> Iterator[None]:
    if language not in LANGUAGES:
        raise ValueError(f"language must be one of {', '.join(LANGUAGES)}, not {language!r}")
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


@functools.cache
def _catalogue(language: str) -> gettext.NullTranslations:
    if language == ENGLISH:
        return gettext.NullTranslations()
    return gettext.translation("fastswarm", Path(__file__).with_name("locale"), [language])


def tr(message: str, /, **values: Any) -> str:
    """The message in the current language, with its fields filled in. Users' text belongs in `values`."""
    return _catalogue(current_language()).gettext(message).format(**values)


def tr_count(one: str, many: str, count: int, /, **values: Any) -> str:
    """The same for a message with a `count`."""
    return _catalogue(current_language()).ngettext(one, many, count).format(count=count, **values)


def marked(message: str) -> str:
    """Put a message in the catalogue, for a later `tr`."""
    return message


def translations(texts: Callable[[], list[str]]) -> dict[str, dict[str, str]]:
    """For each other language, what `texts` gives in it for each of its English texts."""
    by_language = {}
    for language in LANGUAGES:
        with speaking(language):
            by_language[language] = texts()
    english = by_language.pop(ENGLISH)
    return {language: dict(zip(english, own, strict=True)) for language, own in by_language.items()}


def listed(items: Iterable[object]) -> str:
    return tr(", ").join(map(str, items))


def clauses(parts: Iterable[str]) -> str:
    """Empty parts are left out."""
    return tr("; ").join(filter(None, parts))
