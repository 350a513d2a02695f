"""Measures the tagger beside its peers. docs/benchmarks.md has the method and the figures."""

import os

# Every tagger gets one core. These must be set before numpy or rustling is imported.
for _name in ("RAYON", "OMP", "OPENBLAS", "MKL"):
    os.environ[f"{_name}_NUM_THREADS"] = "1"
