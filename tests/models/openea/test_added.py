from dataclasses import replace

import numpy as np
import torch

from ea_dgl.models.openea.parts.added import AddedLinks
from ea_dgl.train.joint import JointGraph


def vectors(*groups):
    """Each group of entities has a vector of its own, and all others have none."""
    found = torch.zeros(80, len(groups))
    for axis, group in enumerate(groups):
        found[group, axis] = 1
    return found


def added_to(task):
    return AddedLinks(task, JointGraph(task.graphs))


def test_adds_no_seed_no_rejected_pair_and_no_tie(twins):
    added = added_to(replace(twins, rejected=np.array([[21, 21]])))
    groups = [20, 60], [0, 70], [21, 61], [22, 62, 63], [24, 25, 64]
    added.propose(vectors(*groups), 0.7, editing=True)
    assert added.links.tolist() == [[20, 60]]


def test_only_editing_replaces_a_link(twins):
    for editing, expected in [(True, [[21, 61], [20, 62]]), (False, [[20, 60], [21, 61]])]:
        added = added_to(twins)
        added.propose(vectors([20, 60], [21, 61]), 0.7, editing=editing)
        added.propose(vectors([20, 62]), 0.7, editing=editing)
        assert added.links.tolist() == expected


def test_exports_the_whole_set_of_each_round_in_each_sides_numbers(twins):
    added = added_to(twins)
    for epoch, pair in [(1, [20, 60]), (11, [21, 65])]:
        added.propose(vectors(pair), 0.7, editing=False)
        added.note(epoch)
    table = {name: column.tolist() for name, column in added.export()["added_links"].items()}
    assert table == {
        "step": [1, 11, 11],
        "left_entity:left": [20, 20, 21],
        "right_entity:right": [20, 20, 25],
    }
