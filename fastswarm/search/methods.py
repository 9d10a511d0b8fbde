"""From a method's name to its optimiser."""

from fastswarm.search.dung_beetle import DungBeetle
from fastswarm.search.evolution import DifferentialEvolution
from fastswarm.search.genetic import GeneticAlgorithm
from fastswarm.search.grey_wolf import GreyWolf
from fastswarm.search.optimiser import Optimiser
from fastswarm.search.particles import ParticleSwarm
from fastswarm.search.random_search import RandomSearch
from fastswarm.search.sparrow import SparrowSearch
from fastswarm.search.whale import Whale
from fastswarm.settings.swarm import SwarmSettings, split_method

OPTIMISERS: dict[str, type[Optimiser]] = {
    "random": RandomSearch,
    "pso": ParticleSwarm,
    "ssa": SparrowSearch,
    "ga": GeneticAlgorithm,
    "de": DifferentialEvolution,
    "gwo": GreyWolf,
    "woa": Whale,
    "dbo": DungBeetle,
}


def resolve_method(settings: SwarmSettings) -> tuple[type[Optimiser], str, bool]:
    """The optimiser, its kind of start, and whether it is perturbed. Settings overrule the name's prefix."""
    if isinstance(settings.search, str):
        name, init, perturbs = split_method(settings.search)
        kind = OPTIMISERS.get(name)
    else:
        kind = settings.search
        init = "uniform"
        perturbs = False
    if kind is None or not issubclass(kind, Optimiser):
        raise ValueError(f"search must name an optimiser or subclass fastswarm.Optimiser, not {settings.search!r}")
    return (
        kind,
        init if settings.init == "auto" else settings.init,
        perturbs if settings.perturbation == "auto" else bool(settings.perturbation),
    )
