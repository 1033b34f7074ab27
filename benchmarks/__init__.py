"""The scripts behind the figures in the docs. See docs/benchmarks.md."""
