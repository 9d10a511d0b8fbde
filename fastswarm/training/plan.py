"""Decide every "auto": what the search may choose, and how much work each phase gets.

Budgets follow the table's size, never the clock, so that a seed gives the same model on a busy machine.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fastswarm.settings.network import NetworkSettings
from fastswarm.training.space import Gene, among, logarithmic, zero_or_up_to
from fastswarm.training.subsets import AUTOMATIC_FROM_ROWS


class Effort(NamedTuple):
    population: int
    generations: int
    short_epochs: int  # of the search, on a table of REFERENCE_ROWS
    race_rounds: int
    designs: int  # that reach the committee
    folds: int  # on a small table
    widths: tuple[int, int]


EFFORTS = {
    "fast": Effort(4, 0, 16, 1, 2, 1, (32, 48)),
    "normal": Effort(12, 2, 40, 2, 3, 3, (32, 80)),
    "thorough": Effort(20, 3, 60, 2, 5, 5, (32, 128)),
}
REFERENCE_ROWS = 1500
SMALL_TABLE_ROWS = 5000
MOST_RACE_ROWS = 500_000  # with subsets; only the final training sees more
SEARCH = "sobol-init-de"  # keeps the swarm spread out, which the committee gains from
GRADIENT_TRAINERS = {"minibatch", "adam", "momentum"}
BINS = 16
MOST_BIN_INPUTS = 192
RACE_FACTOR = 3  # each round keeps a third of the runners and trains them three times as long
FINAL_SHARE = 0.6  # the final training's length, against a finalist's best round


def resolve(settings: NetworkSettings, rows: int, inputs: int, outputs: int, classifies: bool) -> NetworkSettings:
    """Replace each "auto" that the search does not decide."""
    effort = EFFORTS[settings.effort]
    short = _short_epochs(settings, rows)
    automatic: dict[str, Any] = {
        "search": SEARCH,
        "population": effort.population,
        "generations": effort.generations,
        "fitness": "mse",
        "fitness_epochs": short,
        "folds": effort.folds if rows <= SMALL_TABLE_ROWS and settings.shuffle else 1,
        "subset": rows >= AUTOMATIC_FROM_ROWS,
        "batch_size": _batch_size(rows),
    }
    settings = replace(settings, **{k: value for k, value in automatic.items() if getattr(settings, k) == "auto"})
    rules = {"mean": (inputs + outputs) / 2, "geometric": math.sqrt(inputs * outputs), "sum": inputs + outputs}
    if settings.hidden_layer_sizes in rules:
        settings.hidden_layer_sizes = (max(1, int(rules[settings.hidden_layer_sizes] + 0.5)),)
    if settings.n_members == "auto":
        # An error rate is noisier than a squared error, and on a small table only averaging steadies it.
        designs = effort.designs * (2 if classifies and settings.folds > 1 else 1)
        designs += designs % 2 if settings.folds == 1 else 0  # an even count shares out better
        individuals = designs if settings.search == "none" else settings.max_evaluations or settings.population
        settings.n_members = min(designs, individuals) * settings.folds
    if settings.epochs == "auto" and not races(settings):
        settings.epochs = 10 * short
    if settings.trainer == "ridge":
        settings.epochs = 1
        settings.fitness_epochs = 1
    if settings.learning_rate == "auto" and settings.trainer not in GRADIENT_TRAINERS:
        settings.learning_rate = 0.01  # unused, so not worth searching
    settings = resolve_noise(settings, classifies)
    bins_suit = settings.reduction == "none" and settings.trainer == "minibatch" and settings.weight_bounds == "auto"
    if settings.bins == "auto" and not (bins_suit and bins_for(inputs)):
        settings.bins = 0
    if not classifies and settings.fitness in {"cross-entropy", "error-rate"}:
        raise ValueError(f"fitness={settings.fitness!r} needs classes; for regression use 'mse' or 'mae'")
    if classifies and uses_marquardt(settings):
        raise ValueError(
            "Levenberg-Marquardt needs a squared-error loss; for classes use trainer='minibatch' or 'adam'"
        )
    return settings


def resolve_noise(settings: NetworkSettings, classifies: bool) -> NetworkSettings:
    """Whoever fixes the penalty has taken charge of regularisation, and gets no noise unasked."""
    settings = replace(settings)
    trainers = {settings.trainer, settings.fitness_trainer or settings.trainer}
    searched = trainers == {"minibatch"} and settings.alpha == "auto"
    if settings.dropout == "auto" and not searched:
        settings.dropout = 0.0
    if settings.input_noise == "auto" and not (searched and classifies and settings.scaling in {"robust", "standard"}):
        settings.input_noise = 0.0
    if (settings.dropout or settings.input_noise) and not trainers <= GRADIENT_TRAINERS:
        raise ValueError("dropout and input_noise need trainer='minibatch', 'adam' or 'momentum'")
    return settings


def uses_marquardt(settings: NetworkSettings) -> bool:
    return bool({settings.trainer, settings.fitness_trainer} & {"lm", "lm-bayes"})


def races(settings: NetworkSettings) -> bool:
    return settings.racing and settings.search != "none"


def _short_epochs(settings: NetworkSettings, rows: int) -> int:
    epochs = EFFORTS[settings.effort].short_epochs
    if settings.trainer != "minibatch":
        return epochs // 4 if settings.trainer.startswith("lm") else 2 * epochs
    # A larger table takes more steps in each epoch, so it needs fewer.
    scale = math.sqrt(REFERENCE_ROWS / max(rows, 500)) * min(1, math.sqrt(AUTOMATIC_FROM_ROWS / rows))
    return max(1, round(epochs * scale))


def _batch_size(rows: int) -> int:
    """On large tables, large enough to give many cores a part of each step."""
    size = math.sqrt(rows) * (4 if rows >= AUTOMATIC_FROM_ROWS else 2)
    return min(max(2 ** round(math.log2(size)), 64), 4096)


def bins_for(inputs: int) -> int:
    bins = min(BINS, MOST_BIN_INPUTS // inputs)
    return bins if bins >= 3 else 0


def open_genes(settings: NetworkSettings, rows: int, classifies: bool) -> dict[str, Gene]:
    """The design choices still on "auto". Larger values of a gene never give a smaller network."""
    second_order = uses_marquardt(settings)
    genes = {
        # Cross-entropy keeps rewarding larger weights, so it needs more restraint, and noise is the better kind.
        "alpha": logarithmic(0.02, 3) if classifies else logarithmic(0.002, 10),
        "dropout": zero_or_up_to(0.45, zeros=0.2) if classifies else zero_or_up_to(0.3, zeros=0.4),
        "input_noise": zero_or_up_to(0.35, zeros=0.4),
        "bins": among(0, 1),
        "activation": among("tanh", "silu") if second_order else among("tanh", "silu", "silu", "relu"),
        "learning_rate": logarithmic(0.02, 0.3) if settings.trainer == "momentum" else logarithmic(0.005, 0.04),
    }
    genes = {name: gene for name, gene in genes.items() if getattr(settings, name) == "auto"}
    if settings.hidden_layer_sizes == "auto":
        width = logarithmic(*((4, 16) if second_order else EFFORTS[settings.effort].widths))
        growth = 1.25 if rows > SMALL_TABLE_ROWS and not second_order else 1
        layers = int(np.size(settings.weight_bounds))
        genes["width"] = lambda share: 4 * round(growth * width(share) / 4)
        genes["depth"] = among(layers - 1) if layers > 1 else among(1, 2) if second_order else among(1, 2, 2, 3, 3, 3)
    return genes
