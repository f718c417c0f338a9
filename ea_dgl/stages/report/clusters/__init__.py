"""The report of `resolve`."""

from ea_dgl.stages.report.clusters.stage import report

__all__ = ["report"]
