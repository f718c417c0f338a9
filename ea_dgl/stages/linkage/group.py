"""The scored pairs of some units to their clusters."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.special import expit

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.data_contracts.linkage import Groups
from ea_dgl.models.clustering.average_linkage import LIMITS, AverageLinkage, Edges
from ea_dgl.models.clustering.membership import link_probabilities, membership_scores
from ea_dgl.stages.linkage.known import Known
from ea_dgl.stages.linkage.listing import Listed, write_links
from ea_dgl.stages.linkage.nodes import Nodes
from ea_dgl.stages.linkage.scores import Scores, doubted_seeds, read_scores
from ea_dgl.stages.linkage.shared_names import write_shared_names
from ea_dgl.stages.linkage.unit import Compared, Unit

_UNLISTED = 0.1
"""Two sources may share nothing about a thing. So between them, a pair that was not found weighs
this little, and a sure one weighs 1."""
_LEAST_LISTED = -4.0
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
    nodes = Nodes(units)
    scores = [read_scores(step) for step in compared]
    linkage = AverageLinkage(_UNLISTED, 1 << nodes.unit) if len(units) > 1 else AverageLinkage()
    edges = Edges.joined(*(_edges(nodes, *step) for step in zip(compared, scores, strict=True)))
    start, refused = Known.read(known).constraints(nodes.members, nodes.count)
    edges = Edges.joined(edges, refused)
    label = linkage.cluster(edges, start, _DRAFT if draft else 0)
    membership = membership_scores(linkage, edges, label)
    membership[np.bincount(start)[start] > 1] = 1

    listed, doubted = [], 0
    for step, own in zip([] if draft else compared, scores, strict=False):
        for part, are_seeds in ((own, False), (doubted_seeds(step), True)):
            part = Scores._make(
                column[(part.log_odds > _LEAST_LISTED) | are_seeds] for column in part
            )
            ends = (
                nodes.first_behind(step.left, part.left),
                nodes.first_behind(step.right, part.right),
            )
            probability = link_probabilities(linkage, edges, label, membership, *ends)
            listed.append(Listed(step, part, *ends, None if are_seeds else probability))
            doubted += are_seeds * len(part.left)
    groups = _groups(nodes, label, membership)
    Groups.write(groups, work.folder)
    write_links(listed, nodes.leaders, work.folder)
    write_shared_names(units, compared, work.folder)
    return {"joined": nodes.count - groups["group"].n_unique(), "doubted_seeds": doubted}


def _edges(nodes: Nodes, step: Compared, scores: Scores) -> Edges:
    first, one = nodes.behind(step.left, scores.left)
    second, other = nodes.behind(step.right, scores.right[first])
    log_odds = scores.log_odds[first[second]].clip(*LIMITS)
    edges = Edges.of(one[second], other, log_odds, step.weight)
    if not step.is_within:
        edges = edges._replace(weight=step.weight * np.maximum(expit(log_odds), _UNLISTED))
    # A class is never the same as a thing that is to be linked.
    linkable = nodes.leaders["linkable"].to_numpy()
    return edges.where(linkable[edges.one] == linkable[edges.other])


def _groups(nodes: Nodes, label: Ints, membership: Floats) -> pl.DataFrame:
    used = np.flatnonzero(np.bincount(label))
    number = np.zeros(len(label), np.int32)
    # The pooled graph's order must be a random one, as its first entities serve as a sample.
    is_unchanged = len(used) == len(label) and not nodes.unit.any()
    order = used if is_unchanged else np.random.default_rng(0).permutation(used)
    number[order] = np.arange(len(used))

    node, before = nodes.members["group"].to_numpy(), nodes.members["score"].to_numpy()
    was_alone, stays = np.bincount(node)[node] == 1, np.bincount(label)[label[node]] == 1
    # The doubt about being alone no longer matters to an entity that has company.
    score = np.where(was_alone & ~stays, 1, before) * np.where(
        ~was_alone & stays, 1, membership[node]
    )
    return nodes.members.with_columns(group=number[label[node]], score=score).sort(
        "source", "entity"
    )
