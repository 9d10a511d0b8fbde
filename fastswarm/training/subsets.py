"""Subset fitness: early generations see a part of the rows, in nested stages that grow to the whole."""

from collections.abc import Sequence

from fastswarm.tables.splits import Split

AUTOMATIC_FROM_ROWS = 50_000
MOST_RACE_ROWS = 500_000  # with subsets; only the final training sees more
FEWEST_ROWS = 200
_GROWTH = 4
_STAGE_STARTS = 0.96, 0.85, 0.6  # progress at which the whole, a quarter and a sixteenth take over


def share_at(generation: int, generations: int, rows: int, fewest: int = FEWEST_ROWS) -> float:
    """The share of rows for a generation. The last generation always sees them all."""
    progress = generation / generations if generations else 1
    shrinks = min(sum(progress < start for start in _STAGE_STARTS), generations - generation)
    while shrinks and rows < fewest * _GROWTH**shrinks:
        shrinks -= 1
    return float(_GROWTH**-shrinks)


def shrink(splits: Sequence[Split], share: float) -> list[Split]:
    """Prefixes, which are stratified and nested. Validation rows are cheap, so more of them are kept."""
    return [
        (train[: round(share * len(train))], valid[: max(10 * FEWEST_ROWS, round(share * len(valid)))])
        for train, valid in splits
    ]
