"""The scored pairs of some units to their clusters."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.data_contracts.linkage import Groups
from ea_dgl.models.clustering.average_linkage import (
    BETWEEN_GRAPHS,
    BETWEEN_TABLES,
    HOPELESS,
    WITHIN,
    AverageLinkage,
    Edges,
)
from ea_dgl.models.clustering.membership import link_probabilities, membership_scores
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.stages.linkage.known import Known
from ea_dgl.stages.linkage.listing import Listed, write_links
from ea_dgl.stages.linkage.nodes import Nodes
from ea_dgl.stages.linkage.scores import doubted_seeds, read_scores
from ea_dgl.stages.linkage.shared_names import write_shared_names
from ea_dgl.stages.linkage.unit import Compared, Unit

_DRAFT = -1.5
"""The least log-odds in a draft. A thing that is left in pieces hides more than a wrong link."""


def group(
    work: Workspace,
    units: Sequence[Unit],
    compared: Sequence[Compared],
    known: Artifact,
    draft: bool = False,
) -> Summary:
    """One unit's duplicates, or else clusters with one entity from each unit at most.

    A `draft` is only for pooling, and lists no links.
    """
    nodes, steps = Nodes(units), [(step, read_scores(step)) for step in compared]
    graphs = sum(unit.graph.summary["triples"] > 0 for unit in units)
    least = WITHIN if len(units) == 1 else BETWEEN_GRAPHS if graphs > 1 else BETWEEN_TABLES
    linkage = AverageLinkage(least, 1 << nodes.unit) if len(units) > 1 else AverageLinkage()
    start, refused = Known.read(known).constraints(nodes.members, nodes.count)
    edges = Edges.joined(refused, *(_edges(nodes, *step, least) for step in steps))
    label = linkage.cluster(edges, start, _DRAFT if draft else 0)
    membership = membership_scores(linkage, edges, label)
    membership[np.bincount(start)[start] > 1] = 1
    groups = _groups(nodes, label, membership)
    Groups.write(groups, work.folder)
    write_shared_names(units, compared, work.folder)
    summary = {"joined": nodes.count - groups["group"].n_unique()}
    if draft:
        return summary

    overall = link_probabilities(linkage, edges, label, membership)
    links = [_listed(nodes, step, own.where(own.score > HOPELESS)) for step, own in steps]
    links = [own._replace(probability=overall(own.left_node, own.right_node)) for own in links]
    doubted = [_listed(nodes, step, doubted_seeds(step)) for step in compared]
    write_links(links + doubted, nodes.leaders, work.folder)
    return summary | {"doubted_seeds": sum(len(own.scores) for own in doubted)}


def _edges(nodes: Nodes, step: Compared, scores: ScoredPairs, least: float) -> Edges:
    first, one = nodes.behind(step.left, scores.left)
    second, other = nodes.behind(step.right, scores.right[first])
    edges = Edges.weighed(one[second], other, scores.score[first[second]], least, step.weight)
    # A class is never the same as a thing that is to be linked.
    linkable = nodes.leaders["linkable"].to_numpy()
    return edges.where(linkable[edges.one] == linkable[edges.other])


def _listed(nodes: Nodes, step: Compared, scores: ScoredPairs) -> Listed:
    ends = nodes.first_behind(step.left, scores.left), nodes.first_behind(step.right, scores.right)
    return Listed(step, scores, *ends)


def _groups(nodes: Nodes, label: Ints, membership: Floats) -> pl.DataFrame:
    sizes = np.bincount(label)
    used, number = np.flatnonzero(sizes), np.zeros(len(label), np.int32)
    # The pooled graph's order must be a random one, as its first entities serve as a sample.
    is_unchanged = len(used) == len(label) and not nodes.unit.any()
    order = used if is_unchanged else np.random.default_rng(0).permutation(used)
    number[order] = np.arange(len(used))

    node, before = nodes.members["group"].to_numpy(), nodes.members["score"].to_numpy()
    was_alone, is_joined = np.bincount(node)[node] == 1, sizes[label[node]] > 1
    # A doubt about being alone no longer matters to an entity that has company.
    earlier = np.where(was_alone & is_joined, 1, before)
    score = earlier * np.where(was_alone | is_joined, membership[node], 1)
    groups = nodes.members.with_columns(group=number[label[node]], score=score)
    return groups.sort("source", "entity")
