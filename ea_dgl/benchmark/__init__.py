"""Runs many models, data sets, folds, random seeds and settings, and compares the results."""

from ea_dgl.benchmark.run import benchmark

__all__ = ["benchmark"]
