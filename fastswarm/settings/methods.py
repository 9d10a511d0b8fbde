"""The names of optimisers, and the prefixes that switch on their improvements."""

from typing import Any, NamedTuple

from fastswarm.settings.importing import imported
from fastswarm.settings.kinds import ExplainedError, Kind

OPTIMISER_NAMES = "random", "pso", "ssa", "ga", "de", "gwo", "woa", "dbo", "lshade"
# In the order of their codes in kernels/chaos.py
CHAOTIC_MAPS = tuple(
    "tent logistic circle sine singer sinusoidal chebyshev iterative piecewise bernoulli cubic gauss-map".split()
)
RANDOM_STEPS = "levy", "cauchy", "gaussian"


class Improvements(NamedTuple):
    init: str = "uniform"
    opposition: bool = False
    perturbation: bool | str = False  # True is chaotic


_PREFIXES: dict[str, dict[str, Any]] = {
    **{f"{name}-init-": {"init": name} for name in (*CHAOTIC_MAPS, "sobol")},
    **{f"{name}-": {"init": name, "perturbation": True} for name in CHAOTIC_MAPS},
    **{f"{name}-": {"perturbation": name} for name in RANDOM_STEPS},
    "opposition-": {"opposition": True},
}


def split_method(method: Any) -> tuple[Any, Improvements]:
    """The optimiser's name or class, and what the prefixes before it ask for."""
    if not isinstance(method, str):
        return method, Improvements()
    rest = method.strip()
    chosen: dict[str, Any] = {}
    while prefix := next((prefix for prefix in _PREFIXES if rest.lower().startswith(prefix)), None):
        if chosen.keys() & _PREFIXES[prefix].keys():
            raise ExplainedError(
                f"{method} asks for two starts or two perturbations; tent- means both, and tent-init- the start alone"
            )
        chosen |= _PREFIXES[prefix]
        rest = rest[len(prefix) :]
    return imported(rest) if ":" in rest else rest.lower(), Improvements(**chosen)


def _read_method(value: Any) -> Any:
    base, improvements = split_method(value)
    if isinstance(base, type):
        return base if improvements == Improvements() else value.strip()
    if not isinstance(value, str) or (base not in OPTIMISER_NAMES and value.strip().lower() != "none"):
        raise ValueError
    return value.strip().lower()


METHOD = Kind(
    f"'none', one of {', '.join(OPTIMISER_NAMES)} or an Optimiser class (as text, module:Class), "
    "with optional prefixes such as tent-, circle-init-, opposition- or levy-",
    _read_method,
)
