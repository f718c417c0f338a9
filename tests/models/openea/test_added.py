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


def test_a_link_is_weighed_by_how_far_it_stood_out_when_proposed(twins):
    noise = torch.Generator().manual_seed(0)
    left = torch.randn(40, 16, generator=noise)
    right = left + 0.1 * torch.randn(40, 16, generator=noise)
    # The last ten of each side are all alike, so the best matching among them is chance.
    for side in (left, right):
        side[30:] = left[0] + 0.1 * torch.randn(10, 16, generator=noise)
    added = added_to(twins)
    added.propose(torch.nn.functional.normalize(torch.cat([left, right])), 0.7, editing=False)
    added.note(1)
    table = added.export()["proposed_links"]
    is_right = table["left_entity:left"] == table["right_entity:right"]
    assert table["probability"][table["left_entity:left"] < 30].min() > 0.8
    assert (~is_right).sum() >= 5
    assert table["probability"][~is_right].mean() < 0.3
