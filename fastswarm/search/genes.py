"""Genes: what one coordinate of a search means for a setting."""

import math
from collections.abc import Callable
from typing import Any

Gene = Callable[[float], Any]  # from [0, 1] to a setting's value


def logarithmic(low: float, high: float) -> Gene:
    return lambda share: low * math.pow(high / low, share)


def zero_or_up_to(most: float, zeros: float) -> Gene:
    """Zero over the first `zeros` of the range, then rising evenly."""
    return lambda share: most * max(0.0, share - zeros) / (1 - zeros)


def among(*options: Any) -> Gene:
    return lambda share: options[min(int(share * len(options)), len(options) - 1)]
