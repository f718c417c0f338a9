import polars as pl
import pytest

import ea_dgl
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.models.pairgraph import problem
from ea_dgl.models.pairgraph.snapshot import Snapshot


def test_what_a_large_run_leaves_out_changes_next_to_no_link(tmp_path, monkeypatch):
    files, examine = generate_pair(1500).write(tmp_path), Snapshot.examine
    results, pairs = [], []

    def counting(snapshot, keys):
        pairs[-1].append(len(keys))
        return examine(snapshot, keys)

    monkeypatch.setattr(Snapshot, "examine", counting)
    for many in (10_000, 1000):
        monkeypatch.setattr(problem, "_MANY_ENTITIES", many)
        pairs.append([])
        results.append(ea_dgl.align(**files, cache=tmp_path / "cache", rerun="train"))
    whole, large = results
    assert sum(pairs[1]) < sum(pairs[0]) - 5000
    assert len(large.candidates) == pytest.approx(len(whole.candidates), rel=0.01)
    both = whole.matches.join(large.matches, on=["left", "right"])
    assert len(both) >= 0.997 * max(len(whole.matches), len(large.matches))
    assert both.select((pl.col("score") - pl.col("score_right")).abs().mean()).item() < 0.002
