"""Warnings about a table: misspelt labels, features that give the target away, and codes for missing."""

import itertools
import unicodedata

import numpy as np
import pandas as pd

from fastswarm.notes import Leak, LookAlikes, Note, Sentinel
from fastswarm.tables.names import name_key

_SAMPLE_ROWS = 5000
_ALL_BUT_EQUAL = 0.995
_SENTINELS = -9999, -999, -200, -99, 9999


def _one_edit_apart(first: str, second: str) -> bool:
    longer, shorter = sorted((first, second), key=len, reverse=True)
    if len(longer) == len(shorter):
        changed = [pair for pair in zip(longer, shorter, strict=True) if pair[0] != pair[1]]
        return len(changed) == 1 and not changed[0][0].isdigit()
    return len(shorter) > 3 and any(longer[:at] + longer[at + 1 :] == shorter for at in range(len(longer)))


def look_alikes(counts: dict[str, int]) -> list[Note]:
    """A label is suspect if it is a much more common one with one slip."""

    def plain(label: str) -> str:
        return "".join(c for c in unicodedata.normalize("NFKD", name_key(label)) if not unicodedata.combining(c))

    def is_slip(rare: str, usual: str) -> bool:
        if plain(rare) == plain(usual):
            return rare.lstrip("-") != usual.lstrip("-")
        # A character that several common labels use is a real distinction, as in 低温 and 高温.
        foreign = any(c not in common for c in plain(rare)) or (rare.isascii() and len(rare) > 3)
        return (
            counts[usual] >= 3 * counts[rare]
            and len(usual) > 2
            and foreign
            and _one_edit_apart(plain(rare), plain(usual))
        )

    labels = sorted(counts, key=counts.__getitem__)[-200:]
    common = {c for label in labels if 10 * counts[label] >= counts[labels[-1]] for c in plain(label)}
    pairs = {rare: usual for rare, usual in itertools.combinations(labels, 2) if is_slip(rare, usual)}
    return [LookAlikes(pairs, counts)] if pairs else []


def leaks(features: pd.DataFrame, targets: pd.DataFrame, classifies: bool) -> list[Note]:
    step = 1 + len(targets) // _SAMPLE_ROWS
    features = features.iloc[::step]
    found: list[Note] = []
    for target, answers in targets.iloc[::step].items():
        codes = pd.factorize(answers)[0] if classifies else None
        for name, column in features.items() if len(answers) >= 20 else ():
            if _agreement(column, answers, codes) >= _ALL_BUT_EQUAL:
                found.append(Leak(name, target))
    return found[:10]


def _agreement(column: pd.Series, answers: pd.Series, codes: np.ndarray | None) -> float:
    if codes is None:
        if column.dtype.kind not in "fiu":
            return 0
        x = column.to_numpy(float)
        y = answers.to_numpy(float)
        present = ~np.isnan(x)
        x = x[present]
        y = y[present]
        return abs(np.corrcoef(x, y)[0, 1]) if len(x) >= 20 and np.ptp(x) and np.ptp(y) else 0
    values = pd.factorize(column, use_na_sentinel=False)[0]
    if values.max() > 2 * codes.max() + 1 or not codes.any():
        return 0
    together = np.zeros((values.max() + 1, codes.max() + 1))
    np.add.at(together, (values, codes), 1)
    guessed = np.bincount(codes).max()  # by always naming the largest class
    return (together.max(axis=1).sum() - guessed) / (len(codes) - guessed)


def sentinels(features: pd.DataFrame, targets: pd.DataFrame) -> list[Note]:
    """Codes such as -999 that stand far from a column's other values."""
    numbers = pd.concat([features.head(_SAMPLE_ROWS), targets.head(_SAMPLE_ROWS)], axis=1)
    for name, column in numbers.select_dtypes("number").items():
        values = column.to_numpy(float)
        for code in {np.fmin.reduce(values), np.fmax.reduce(values)} & set(_SENTINELS):
            rest = values[(values != code) & ~np.isnan(values)]
            if (values == code).sum() >= 3 and len(rest) and np.abs(rest - code).min() > 2 * rest.std():
                return [Sentinel(name, code)]
    return []
