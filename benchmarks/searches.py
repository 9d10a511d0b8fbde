"""Every search on every table, with the tent-ssa-bp network and trainer and 1,980 evaluations each."""

import warnings
from pathlib import Path

import pandas as pd

import fastswarm
from benchmarks.tables import TASKS, geometric_mean, parser, show
from fastswarm.experiments.studies import statistics
from fastswarm.settings.reading import DataSettings

METHODS = "bp,random,pso,ssa,tent-init-ssa,tent-ssa,ga,de,lshade,gwo,woa,dbo"

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--seeds", type=int, default=5)
    arguments.add_argument("--rows", type=int, default=600, help="sample larger tables down to this")
    options, parts, ratios = arguments.parse_args(), [], {}
    warnings.simplefilter("ignore")
    for task in TASKS:
        errors = {}
        for path in sorted(Path(options.data, task).glob("*.csv")):
            table = fastswarm.read_table(path).sample(frac=1, random_state=0).head(options.rows)
            parts.append(
                runs := fastswarm.compare(table, METHODS, seeds=options.seeds, task=task, jobs=-1).assign(
                    table=path.stem
                )
            )
            metric = statistics.main_metric(runs)
            errors[path.stem] = statistics.as_loss(runs.groupby("method", sort=False)[metric].mean(), metric)
            if task == "classification":  # one more mistake, or a faultless table would make the geometric mean zero
                errors[path.stem] += 1 / (DataSettings().test_fraction * len(table) * options.seeds)
        errors = pd.DataFrame(errors)
        ratios[f"{task} error / bp"] = (errors / errors.loc["bp"]).apply(geometric_mean, axis=1)
    losses = statistics.mean_losses(pd.concat(parts))
    ranks, verdict = statistics.friedman(losses, "tables")
    show(verdict, pd.DataFrame(ratios).assign(**{"mean rank": ranks}))
    print("Without bp:", statistics.friedman(losses.drop(index="bp"), "tables")[1])
