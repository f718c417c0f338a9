"""The clusters of `resolve`, under ids that last from run to run."""

import dataframely as dy

from ea_dgl.data_contracts.contract import Contract


class Clusters(Contract):
    """Every linkable entity, lone ones too, sorted by cluster, source and id. `score` is the
    probability that it belongs there, or for a lone entity that it has no partner."""

    source = dy.String(nullable=False)
    id = dy.String(nullable=False)
    cluster = dy.Int64(nullable=False, min=1)
    score = dy.Float64(nullable=False, min=0, max=1)


class Origins(Contract):
    """For each row of `Clusters`, the cluster that the entity had in the result before."""

    earlier = dy.Int64(nullable=True, min=1)


class RetiredIds(Contract):
    """Every id that earlier results used and this one does not. `successor` is the cluster that it
    was merged into, and null if its members are gone."""

    cluster = dy.Int64(primary_key=True, min=1)
    successor = dy.Int64(nullable=True, min=1)


class ClusterChanges(Contract):
    """How many `members` went from an `earlier` cluster to another `cluster`. Those that were
    `added` to the sources have no earlier one, and those that were `removed` have none now."""

    change = dy.String(nullable=False, regex="^(merged|split|moved|added|removed)$")
    earlier = dy.Int64(nullable=True, min=1)
    cluster = dy.Int64(nullable=True, min=1)
    members = dy.Int64(nullable=False, min=1)


class GoldClusters(Contract):
    """The entities that the gold lists, each with the number of its true cluster."""

    source = dy.String(nullable=False)
    id = dy.String(nullable=False)
    truth = dy.Int32(nullable=False, min=0)
