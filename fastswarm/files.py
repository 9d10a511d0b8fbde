"""Atomic writes: a reader sees the old file or the whole new one, never a part."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a hidden sibling to write; it takes the place of `path` if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(to_bytes(text))


def to_bytes(text: str) -> bytes:
    """UTF-8. The stray bytes of a file name in another encoding become escapes, which JSON reads back."""
    return text.encode(errors="backslashreplace")


def to_json(value: Any) -> str:
    """JSON that also takes NumPy values, paths and classes (as module:Class)."""
    return json.dumps(value, indent=1, ensure_ascii=False, default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, type):
        return f"{value.__module__}:{value.__qualname__}"
    return value.tolist() if hasattr(value, "tolist") else str(value)
