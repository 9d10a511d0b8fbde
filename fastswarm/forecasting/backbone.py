"""Ridge autoregression: the backbone that carries trends, and the baseline to beat."""

from dataclasses import dataclass

import numpy as np

from fastswarm.model.windows import Windows

_MOST_ORIGINS = 100_000
_ANCHOR = 1e4  # times the row count: a penalty that all but forces the lags' weights to sum to one


def spread_out(origins: np.ndarray, most: int) -> np.ndarray:
    """A sorted sample; an even stride could lock onto one phase of a season."""
    return origins if len(origins) <= most else np.sort(np.random.default_rng(0).choice(origins, most, replace=False))


@dataclass
class Moments:
    """Means and centred cross-products of [inputs, targets], summed in blocks."""

    count: int
    mean: np.ndarray
    products: np.ndarray
    inputs: int

    @classmethod
    def of(cls, windows: Windows, origins: np.ndarray) -> "Moments":
        def rows(some: np.ndarray) -> np.ndarray:
            return np.hstack([windows.columns.take(some), windows.targets(some, windows.shape.outputs)])

        origins = spread_out(origins, _MOST_ORIGINS)
        shift = rows(origins[:: 1 + len(origins) // 100]).mean(axis=0)  # keeps the sums from cancelling
        sums = np.zeros(len(shift))
        products = np.zeros((len(shift), len(shift)))
        for some in windows.blocks(origins):
            block = rows(some) - shift
            sums += block.sum(axis=0)
            products += block.T @ block
        offset = sums / len(origins)
        return cls(len(origins), shift + offset, products - np.outer(sums, offset), len(windows.columns))

    def ridge(self, used: np.ndarray, alpha: float, anchored: np.ndarray | None = None) -> np.ndarray:
        """Coefficients [inputs + 1][output] in the data's units, with `alpha` on standardised inputs.

        Only inputs in the mask `used` get weights. Those in the mask `anchored` sum to one, as a trend needs.
        """
        chosen = np.flatnonzero(used)
        spread = np.sqrt(np.maximum(self.products.diagonal()[chosen], 0) / self.count)
        spread[spread <= 1e-9 * np.abs(self.mean[chosen])] = np.inf  # constant
        gram = self.products[np.ix_(chosen, chosen)] / np.outer(spread, spread) + alpha * np.eye(len(chosen))
        right = self.products[chosen, self.inputs :] / spread[:, None]
        if anchored is not None and np.isfinite(spread[0]):
            pull = anchored[chosen] * spread[0] / spread
            gram += _ANCHOR * self.count * np.outer(pull, pull)
            right = right + _ANCHOR * self.count * spread[0] * pull[:, None]
        coefficients = np.zeros((self.inputs + 1, right.shape[1]))
        coefficients[chosen] = np.linalg.solve(gram, right) / spread[:, None]
        coefficients[-1] = self.mean[self.inputs :] - self.mean[: self.inputs] @ coefficients[:-1]
        return coefficients

    def squared_error(self, coefficients: np.ndarray) -> float:
        """The mean squared error of `coefficients` on these rows."""
        weights = np.vstack([coefficients[:-1], -np.eye(coefficients.shape[1])])
        bias = self.mean @ weights + coefficients[-1]
        return float(np.mean(((self.products @ weights) * weights).sum(axis=0) / self.count + bias**2))
