"""Speed and accuracy measurements; docs/benchmarks.md says how to run them."""
