"""Runs a cell's parts in this process, which spares starting one for each."""

from ea_dgl.benchmark.cell import CellPart
from ea_dgl.benchmark.cell_process import perform


def parts(job):
    """The part of each process, and the outcome, all taken in this one."""
    states = [CellPart(job=job)]
    while isinstance(states[-1], CellPart):
        states.append(perform(states[-1]))
    return states


def perform_here(job):
    return parts(job)[-1]
