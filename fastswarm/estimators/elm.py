"""Extreme learning machines: the swarm searches the hidden weights, and a ridge solve gives the output weights."""

from dataclasses import dataclass
from typing import Any, Self

from fastswarm.estimators.classifier import SwarmClassifier
from fastswarm.estimators.regressor import SwarmRegressor
from fastswarm.settings.recipes import recipe
from fastswarm.settings.swarm import SwarmSettings
from fastswarm.settings.variants import ELMSettings


@dataclass(eq=False, repr=False, kw_only=True)
class _ELM(ELMSettings):
    @classmethod
    def from_recipe(cls, name: str, **overrides: Any) -> Self:
        """An ELM with a recipe's swarm; the recipe's network and trainer do not apply."""
        swarm = {key: value for key, value in recipe(name, False).items() if hasattr(SwarmSettings, key)}
        return cls(**swarm | overrides)


@dataclass(eq=False, repr=False, kw_only=True)
class SwarmELMRegressor(_ELM, SwarmRegressor):
    """`SwarmRegressor` with one hidden layer that the swarm sets, and no backpropagation."""


@dataclass(eq=False, repr=False, kw_only=True)
class SwarmELMClassifier(_ELM, SwarmClassifier):
    """`SwarmClassifier` with one hidden layer that the swarm sets, and no backpropagation."""
