"""Speed and accuracy measurements; docs/benchmarks.md says how to run them."""

import os

os.environ["TQDM_DISABLE"] = "1"  # mealpy redraws a progress bar in every generation, which would count against it
