"""Recipes: named sets of estimator parameters, and nothing more."""

from typing import Any

_TENT_SSA_BP: dict[str, Any] = {
    "hidden_layer_sizes": (10,),
    "activation": "tanh",
    "scaling": "minmax",
    "bins": 0,
    "log_target": False,
    "search": "tent-ssa",
    "population": 30,
    "generations": 50,
    "weight_bounds": 1.0,
    "fitness": "mse",
    "fitness_epochs": 80,
    "folds": 1,
    "subset": False,
    "racing": False,
    "n_members": 1,
    "trainer": "auto",
    "epochs": 2000,
    "learning_rate": 0.05,
    "alpha": "cv",
}
_PSO_BP = _TENT_SSA_BP | {
    "hidden_layer_sizes": "sum",
    "search": "pso",
    "population": 25,
    "generations": 30,
    "weight_bounds": 5.0,
    "fitness": "error-rate",
    "fitness_train_share": 0.3,
    "fitness_epochs": 10,
    "epochs": 200,
}
RECIPES = {
    "default": {},
    "tent-ssa-bp": _TENT_SSA_BP,
    "ssa-bp": _TENT_SSA_BP | {"search": "ssa"},
    "bp": _TENT_SSA_BP | {"search": "none"},
    "pso-bp": _PSO_BP,
}


def recipe(name: str, classifies: bool) -> dict[str, Any]:
    if str(name).lower() not in RECIPES:
        raise ValueError(f"recipe must be one of {', '.join(RECIPES)}, not {name!r}")
    settings = dict(RECIPES[name.lower()])
    if not classifies and settings.get("fitness") == "error-rate":
        settings["fitness"] = "mse"
    return settings
