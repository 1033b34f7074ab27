"""`python -m benchmarks`: runs the scripts, and writes their figures into the docs."""
