"""The steps of a run. Each reads artifacts, calls the packages below, and writes an artifact.

In order: ingest, split, graph, features, train, align, evaluate and report.
"""
