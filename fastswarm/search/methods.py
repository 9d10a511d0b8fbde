"""From a method's name to its optimiser."""

from fastswarm.search.dung_beetle import DungBeetle
from fastswarm.search.evolution import DifferentialEvolution
from fastswarm.search.genetic import GeneticAlgorithm
from fastswarm.search.grey_wolf import GreyWolf
from fastswarm.search.lshade import LShade
from fastswarm.search.optimiser import Optimiser
from fastswarm.search.particles import ParticleSwarm
from fastswarm.search.random_search import RandomSearch
from fastswarm.search.sparrow import SparrowSearch
from fastswarm.search.whale import Whale
from fastswarm.settings.methods import Improvements, split_method
from fastswarm.settings.swarm import SwarmSettings

OPTIMISERS: dict[str, type[Optimiser]] = {
    "random": RandomSearch,
    "pso": ParticleSwarm,
    "ssa": SparrowSearch,
    "ga": GeneticAlgorithm,
    "de": DifferentialEvolution,
    "gwo": GreyWolf,
    "woa": Whale,
    "dbo": DungBeetle,
    "lshade": LShade,
}


def resolve_method(settings: SwarmSettings) -> tuple[type[Optimiser], Improvements]:
    """Settings overrule the name's prefixes."""
    base, improvements = split_method(settings.search)
    kind = OPTIMISERS.get(base) if isinstance(base, str) else base
    if not (isinstance(kind, type) and issubclass(kind, Optimiser)):
        raise ValueError(f"search must name an optimiser or subclass fastswarm.Optimiser, not {settings.search!r}")
    given = {name: getattr(settings, name) for name in Improvements._fields}
    return kind, improvements._replace(**{name: value for name, value in given.items() if value != "auto"})
