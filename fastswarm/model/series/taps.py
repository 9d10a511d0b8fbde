"""What the networks are told of a window. Each step to forecast is a row, so one network serves the whole horizon."""

from dataclasses import dataclass

import numpy as np

from fastswarm.model.series.backbone import View
from fastswarm.model.series.shape import WindowShape

LEAST_SHARE = 0.01  # added to a ratio before its logarithm
LEAST_RELATIVE_SCALE = 1e-5


@dataclass(frozen=True, eq=False)
class Taps:
    """The features, in order: contrasts, reads, constants, which target it is, textures, and the last value.

    Models of format version 1 have one row for all their steps, and a network output for each.
    """

    summaries: np.ndarray  # [window][summary]: weights
    contrasts: np.ndarray  # [plus, minus][row][contrast]: places among the window, its summaries and the base
    channels: np.ndarray  # [read]
    offsets: np.ndarray  # [row][read]: steps after the origin
    constants: np.ndarray  # [row][constant]
    roughnesses: np.ndarray  # [roughness][lag, count]; with any, three more textures follow them
    knee: float  # in scales: where contrasts and corrections turn from straight to logarithmic; 0 if nowhere
    has_level: bool

    @property
    def rows(self) -> int:
        return len(self.constants)

    def count(self, shape: WindowShape) -> int:
        textures = len(self.roughnesses) + 3 if len(self.roughnesses) else 0
        own = self.contrasts.shape[2] + len(self.channels) + self.constants.shape[1]
        return own + (shape.targets if shape.targets > 1 else 0) + textures + self.has_level

    def fits(self, shape: WindowShape) -> bool:
        """They may come from a file, and exports trust them."""
        places = shape.depth + self.summaries.shape[1] + shape.outputs
        ends = zip(self.channels, self.offsets.min(axis=0), self.offsets.max(axis=0), strict=True)
        lags, counts = self.roughnesses.T
        return bool(
            all(part.dtype.kind == "i" for part in (self.contrasts, self.channels, self.offsets, self.roughnesses))
            and len(self.summaries) == shape.depth
            and self.contrasts.shape[:2] == (2, self.rows) == (2, len(self.offsets))
            and 0 <= self.contrasts.min() <= self.contrasts.max() < places
            and all(shape.can_read(channel, low) and shape.can_read(channel, high) for channel, low, high in ends)
            and ((lags > 0) & (lags < shape.depth) & (counts > 0)).all()
        )

    def squashed(self, values: np.ndarray) -> np.ndarray:
        return self.knee * np.arcsinh(values / self.knee) if self.knee else values

    def stretched(self, values: np.ndarray) -> np.ndarray:
        return self.knee * np.sinh(values / self.knee) if self.knee else values

    def features(self, view: View, rows: np.ndarray | None = None) -> np.ndarray:
        """[origin and row][feature], for the `rows` [origin][any] or else all."""
        shape = view.shape
        origins = len(view.window)
        rows = np.arange(self.rows)[None] if rows is None else rows
        values = np.hstack([view.window, view.window @ self.summaries, view.base])
        firsts = values.shape[1] * np.arange(origins)[:, None, None]
        plus, minus = (values.take(firsts + places[rows]) for places in self.contrasts)
        parts = [self.squashed((plus - minus) / view.scale[..., None])]
        reads = zip(self.channels, self.offsets.T, strict=True)
        parts += [view.excerpt.read(channel, offsets[rows])[..., None] for channel, offsets in reads]
        parts.append(self.constants[rows])
        if shape.targets > 1:
            parts.append(np.arange(shape.targets) == view.excerpt.target)
        if len(self.roughnesses):
            parts += [texture[..., None] for texture in self._textures(view, rows)]
        if self.has_level:
            parts.append(view.excerpt.history[:, -1:, None])
        whole = [np.broadcast_to(part, (origins, rows.shape[1], part.shape[-1])) for part in parts]
        return np.concatenate(whole, axis=2).reshape(origins * rows.shape[1], -1)

    def _textures(self, view: View, rows: np.ndarray) -> list[np.ndarray]:
        ratios = [view.roughness(lag, count) / view.scale for lag, count in self.roughnesses.tolist()]
        ratios.append(np.take_along_axis(view.unrest, rows % view.shape.change_lag, axis=1))
        ratios.append(view.moves / view.changes.shape[1])
        logs = [np.log(ratio + LEAST_SHARE) for ratio in ratios]
        return [*logs, np.log(view.scale / view.size + LEAST_RELATIVE_SCALE)]
