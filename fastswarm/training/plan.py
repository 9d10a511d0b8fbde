"""Decide every "auto": what the search may choose, and how much work each phase gets.

Budgets are counted in arithmetic, never in seconds, so that a seed gives the same model on a busy machine.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fastswarm.settings.network import NetworkSettings
from fastswarm.training.space import Gene, among, logarithmic
from fastswarm.training.subsets import AUTOMATIC_FROM_ROWS


class Effort(NamedTuple):
    population: int
    generations: int
    short_epochs: float  # of the search, on a table of REFERENCE_ROWS
    designs: int  # that reach the committee
    widest: int


EFFORTS = {
    "fast": Effort(4, 0, 10, 2, 36),
    "normal": Effort(8, 2, 40, 3, 72),
    "thorough": Effort(16, 3, 80, 5, 144),
}
REFERENCE_ROWS = 1500
SEARCH = "sobol-init-pso"
BINS, MOST_BIN_INPUTS = 16, 192
RACE_FACTOR = 3  # each round of the race has a third of the runners and trains them three times as long
RACE_ROUNDS = 1
FINAL_FACTOR = 1.0
ALPHAS = 0.003, 10
FOLDS = 3
CLASS_FITNESS = "mse"
DEPTHS = 2, 3
ACTIVATIONS = "silu", "relu"
RATES = 0.005, 0.04


def resolve(settings: NetworkSettings, rows: int, inputs: int, outputs: int, classifies: bool) -> NetworkSettings:
    """Replace each "auto" that the search does not decide."""
    effort, mini = EFFORTS[settings.effort], settings.trainer == "minibatch"
    # Larger tables take more steps per epoch, so need fewer epochs. Full batches take one step.
    short = effort.short_epochs * ((REFERENCE_ROWS / max(rows, 500)) ** (0.5 if rows < 50_000 else 0.75) if mini else 2)
    short = {"lm": 10, "lm-bayes": 20, "ridge": 1}.get(settings.trainer, max(1, round(short)))
    rules = {"mean": (inputs + outputs) / 2, "geometric": math.sqrt(inputs * outputs), "sum": inputs + outputs}
    automatic = {
        "search": SEARCH,
        "population": effort.population,
        "generations": effort.generations,
        "fitness": CLASS_FITNESS if classifies else "mse",
        "fitness_epochs": short,
        "folds": 1 if rows > 5000 or settings.effort == "fast" else FOLDS,
        "subset": rows >= AUTOMATIC_FROM_ROWS,
        "batch_size": int(np.clip(2 ** round(math.log2(3 * math.sqrt(rows))), 64, 4096)),
    }
    settings = replace(settings, **{k: value for k, value in automatic.items() if getattr(settings, k) == "auto"})
    if settings.hidden_layer_sizes in rules:
        settings.hidden_layer_sizes = (max(1, int(rules[settings.hidden_layer_sizes] + 0.5)),)
    if settings.n_members == "auto":
        settings.n_members = effort.designs * settings.folds
    if settings.epochs == "auto" and not (settings.racing and settings.search != "none"):
        settings.epochs = 10 * short
    if settings.trainer == "ridge":
        settings.epochs, settings.fitness_epochs = 1, 1
    if settings.learning_rate == "auto" and settings.trainer not in {"minibatch", "adam", "momentum"}:
        settings.learning_rate = 0.01  # unused, so not worth searching
    if settings.bins == "auto" and (settings.reduction != "none" or not mini or not bins_for(inputs)):
        settings.bins = 0
    if not classifies and settings.fitness in {"cross-entropy", "error-rate"}:
        raise ValueError(f"fitness={settings.fitness!r} needs classes; for regression use 'mse' or 'mae'")
    return settings


def bins_for(inputs: int) -> int:
    bins = min(BINS, MOST_BIN_INPUTS // inputs)
    return bins if bins >= 3 else 0


def open_genes(settings: NetworkSettings, rows: int) -> dict[str, Gene]:
    """The design choices still on "auto". Larger values of a gene never give a smaller network."""
    second_order = "lm" in f"{settings.trainer} {settings.fitness_trainer}"
    widest = EFFORTS[settings.effort].widest * (2 if rows > 10_000 else 1)
    width = logarithmic(4, 16) if second_order else logarithmic(widest / 3, widest)
    layers = np.size(settings.weight_bounds)
    genes = {
        "alpha": logarithmic(*ALPHAS),
        "bins": among(0, 1),
        "activation": among("silu", "tanh") if second_order else among(*ACTIVATIONS),
        "learning_rate": logarithmic(0.02, 0.3) if settings.trainer == "momentum" else logarithmic(*RATES),
    }
    genes = {name.replace("bins", "table"): gene for name, gene in genes.items() if getattr(settings, name) == "auto"}
    if settings.hidden_layer_sizes == "auto":
        genes["width"] = lambda share: 4 * round(width(share) / 4)
        genes["depth"] = among(layers - 1) if layers > 1 else among(1, 2) if second_order else among(*DEPTHS)
    return genes
