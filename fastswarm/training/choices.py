"""The design choices that the user left to the search, with the range of each."""

import numpy as np

from fastswarm.model.head import Head
from fastswarm.search.genes import Gene, among, logarithmic, zero_or_up_to
from fastswarm.settings.network import NetworkSettings
from fastswarm.training.automatic import trainers
from fastswarm.training.efforts import EFFORTS, SMALL_TABLE_ROWS


def open_genes(settings: NetworkSettings, rows: int, head: Head) -> dict[str, Gene]:
    """Larger values of a gene never give a smaller network."""
    short, final = trainers(settings)
    second_order = short.is_second_order or final.is_second_order
    genes = {
        # Cross-entropy keeps rewarding larger weights, so it needs more restraint, and noise is the better kind.
        "alpha": logarithmic(0.02, 3) if head.classes else logarithmic(0.002, 10),
        "dropout": zero_or_up_to(0.45, zeros=0.2) if head.classes else zero_or_up_to(0.3, zeros=0.4),
        "input_noise": zero_or_up_to(0.35, zeros=0.4),
        "bins": among(False, True),
        "activation": among("tanh", "silu") if second_order else among("tanh", "silu", "silu", "relu"),
    }
    if final.learning_rates:
        genes["learning_rate"] = logarithmic(*final.learning_rates)
    genes = {name: gene for name, gene in genes.items() if getattr(settings, name) == "auto"}
    if settings.hidden_layer_sizes == "auto":
        genes["width"] = _width(settings, rows, second_order)
        genes["depth"] = _depth(settings, second_order)
    return genes


def _width(settings: NetworkSettings, rows: int, second_order: bool) -> Gene:
    width = logarithmic(4, 16) if second_order else logarithmic(*EFFORTS[settings.effort].widths)
    growth = 1.25 if rows > SMALL_TABLE_ROWS and not second_order else 1
    return lambda share: 4 * round(growth * width(share) / 4)


def _depth(settings: NetworkSettings, second_order: bool) -> Gene:
    if (bounded_layers := int(np.size(settings.weight_bounds))) > 1:
        return among(bounded_layers - 1)
    return among(1, 2) if second_order else among(1, 2, 2, 3, 3, 3)
