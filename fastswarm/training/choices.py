"""The design choices that the user left to the search, with the range of each."""

import numpy as np

from fastswarm.model.head import Head
from fastswarm.search.genes import Gene, among, logarithmic, zero_or_up_to
from fastswarm.settings.network import NetworkSettings
from fastswarm.training.automatic import trainers
from fastswarm.training.efforts import EFFORTS, SMALL_TABLE_ROWS


def open_genes(settings: NetworkSettings, rows: int, inputs: int, head: Head) -> dict[str, Gene]:
    """Larger values of a gene never give a smaller network."""
    short, final = trainers(settings)
    second_order = short.is_second_order or final.is_second_order
    genes = _restraints(rows, inputs, head)
    genes["activation"] = among("tanh", "silu") if second_order else among("tanh", "gelu", "gelu", "relu")
    if final.learning_rates:
        genes["learning_rate"] = logarithmic(*final.learning_rates)
    genes = {name: gene for name, gene in genes.items() if getattr(settings, name) == "auto"}
    if settings.hidden_layer_sizes == "auto":
        genes["width"] = _width(settings, rows, head, second_order)
        genes["depth"] = _depth(settings, head, second_order)
    return genes


def _restraints(rows: int, inputs: int, head: Head) -> dict[str, Gene]:
    """Cross-entropy keeps rewarding larger weights, so classes need more restraint, and noise is the better kind."""
    wideness = 1 + 3 * min(1, inputs / rows)  # gates must shut idle inputs before those have fitted the noise
    if head.classes:
        return {
            "alpha": logarithmic(0.1, 4),
            "bins": among(False, False, True),
            "gate_rate": zero_or_up_to(3 * wideness, zeros=0.3),
            "dropout": zero_or_up_to(0.45, zeros=0.25),
            "input_noise": zero_or_up_to(0.6, zeros=0.3),
            "swap_noise": zero_or_up_to(0.35, zeros=0.5),
        }
    return {
        "alpha": logarithmic(0.003, 5),
        "bins": among(False, True),
        "gate_rate": zero_or_up_to(5 * wideness, zeros=0.15),
        "dropout": zero_or_up_to(0.4, zeros=0.6),
    }


def _width(settings: NetworkSettings, rows: int, head: Head, second_order: bool) -> Gene:
    width = logarithmic(4, 16) if second_order else logarithmic(*EFFORTS[settings.effort].widths)
    growth = 1.0
    if not second_order:
        growth = (1.5 if rows > SMALL_TABLE_ROWS else 1) * (1.35 if head.classes else 1)
    return lambda share: 4 * round(growth * width(share) / 4)


def _depth(settings: NetworkSettings, head: Head, second_order: bool) -> Gene:
    if (bounded_layers := int(np.size(settings.weight_bounds))) > 1:
        return among(bounded_layers - 1)
    if second_order:
        return among(1, 2)
    return among(1, 2, 2, 3, 3) if head.classes else among(2, 3, 3, 4)
