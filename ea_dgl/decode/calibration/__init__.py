"""Probabilities for a model whose scores only put pairs in order."""
