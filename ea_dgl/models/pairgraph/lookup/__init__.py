"""Scores new entities against one graph by their values, with what a run has learned.

The graph's cells are indexed once, as plain arrays that can be memory-mapped. A query takes out its
few candidates and compares them as a run does, so its cost hardly grows with the graph.
"""
