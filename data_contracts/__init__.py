"""The schema and format version of every table that a stage reads or writes."""

from ea_dgl.data_contracts.contract import Contract, ContractError
from ea_dgl.data_contracts.graphs import (
    AttributeNames,
    Attributes,
    Entities,
    Literals,
    Relations,
    Triples,
)
from ea_dgl.data_contracts.links import Links, Rejected, TestLinks
from ea_dgl.data_contracts.results import AllLinks, Candidates, Matches, Places, Ranking

__all__ = [
    "AllLinks",
    "AttributeNames",
    "Attributes",
    "Candidates",
    "Contract",
    "ContractError",
    "Entities",
    "Links",
    "Literals",
    "Matches",
    "Places",
    "Ranking",
    "Rejected",
    "Relations",
    "TestLinks",
    "Triples",
]
