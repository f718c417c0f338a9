"""Generated graph pairs, for the demo, tests and benchmarks."""
