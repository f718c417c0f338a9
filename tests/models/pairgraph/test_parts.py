import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from ea_dgl.decode.overlap import Overlap
from ea_dgl.features.cells import cells_of
from ea_dgl.models.pairgraph.patterns import share_right
from ea_dgl.models.pairgraph.problem import Problem
from ea_dgl.models.pairgraph.rounds import Round
from ea_dgl.models.pairgraph.search import Search
from ea_dgl.models.pairgraph.snapshot import score_rows
from ea_dgl.models.pairgraph.structure import STRUCTURE_COLUMNS
from ea_dgl.models.pairgraph.structure_scorer import StructureScorer
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.values import Values
from ea_dgl.train.graphs import GraphPair, KnowledgeGraph
from ea_dgl.train.model import Task

NOBODY = np.zeros((0, 2), np.int64)


def cells(left, right):
    """From a list of records for each side."""
    rows = [
        (entity, attribute, text, side)
        for side, records in enumerate([left, right])
        for entity, record in enumerate(records)
        for attribute, text in enumerate(record)
        if text
    ]
    schema = {"entity": pl.Int32, "attribute": pl.Int32, "text": pl.String, "side": pl.Int32}
    arrays = cells_of(pl.DataFrame(rows, schema, orient="row"), [len(left), len(right)])
    same = np.arange(5).repeat(2).reshape(-1, 2)
    return arrays | {"same_attributes": same, "name_attributes": np.array([-1, -1])}


def test_cells_are_compared_as_worked_by_hand():
    records = [("anna", "berg", "10"), ("otto", "lund", "20"), ("ivy", "quick", "30")]
    right = [("berg", "anna", "10"), ("otto", "zzz", None), records[2], ("kim", "wolf", "40")]
    values = Values(cells(records, right), 3, NOBODY)
    found = values.of(np.array([0, 1]), np.array([0, 1])).cells
    assert found.pair.tolist() == [0, 0, 0, 1, 1, 1]
    assert found.column("both").tolist() == [1, 1, 1, 1, 1, 0]
    # The swapped names are all there, but not in their field.
    assert found.column("trigrams.low")[:5] == pytest.approx([1, 1, 1, 1, 0], abs=1e-3)
    assert found.column("trigrams_in_field.high") == pytest.approx([0, 0, 1, 1, 0, 0], abs=1e-3)
    assert found.column("worst_word.low")[3:5] == pytest.approx([0, 1], abs=1e-3)
    # Two of the field's six numbers are 10.
    assert found.column("closeness")[2] == pytest.approx(np.log(3) / values.log_count)


def test_the_match_prior_is_the_links_over_the_unmatched_of_both_sides():
    overlap = Overlap(0, 1000, 2000, exclusive=True).counting(np.full(500, 20), np.ones(500))
    assert overlap.match_prior == pytest.approx(np.log(500 / (500 * 1500)), abs=0.01)
    assert overlap.counting(np.full(5000, -2), np.full(5000, 0.1)).links == 0


def test_answers_move_a_pattern_to_none_all_or_their_own_share():
    assert 0.9 < share_right(0, 0, doubt=0.055) < 0.95
    assert share_right(0, 5, doubt=0.055) < 0.02
    assert share_right(5, 0, doubt=0.055) > 0.99
    assert share_right(4, 4, doubt=0.055) == pytest.approx(0.5, abs=0.01)


def test_a_renamed_evidence_column_is_an_error():
    columns = [name.replace("surprise", "rarity") for name in STRUCTURE_COLUMNS]
    with pytest.raises(ValueError, match="surprise"):
        StructureScorer(columns, PairGraphSettings())


def test_a_snapshot_scores_the_same_from_a_memory_mapped_file(tmp_path):
    rng = np.random.default_rng(0)
    triples = np.unique(rng.integers([300, 5, 300], size=(1200, 3)), axis=0)
    graph = KnowledgeGraph(300, triples, np.zeros((0, 3), np.int64))
    records = [(f"word{number % 100} other{number % 7}",) for number in range(300)]
    seeds = np.arange(60).repeat(2).reshape(-1, 2)
    task = Task(
        GraphPair(graph, graph, 0), {"cells": cells(records, records)}, seeds, NOBODY, NOBODY
    )
    with ThreadPoolExecutor(1) as pool:
        search = Search(task, Problem(task, PairGraphSettings()), pool)
        for _ in range(2):
            search.step(Round(seeds, NOBODY, everyone=True))

    buffers = []
    shell = pickle.dumps(search.snapshot, protocol=5, buffer_callback=buffers.append)
    mapped = []
    for number, buffer in enumerate(buffers):
        np.save(tmp_path / f"{number}.npy", np.frombuffer(buffer.raw(), np.uint8))
        mapped.append(np.load(tmp_path / f"{number}.npy", mmap_mode="c"))
    assert len(shell) < sum(map(len, mapped)) / 5
    here, there = (
        score_rows(snapshot, np.arange(60, 300), settled=False, damped=True)
        for snapshot in (search.snapshot, pickle.loads(shell, buffers=mapped))
    )
    assert len(here) > 1000
    np.testing.assert_array_equal(here.score, there.score)
