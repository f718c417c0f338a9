import polars as pl

import ea_dgl
from ea_dgl.datasets.synthetic.pair import generate_pair


def test_training_on_its_own_wrong_links_does_not_make_kdcoe_sure_of_them(tmp_path):
    pair = generate_pair(400, unmatched=0.5, named=0.6)
    settings = {"min_probability": 0, "epochs": 10, "description_threshold": 0.3}
    options = {"cache": tmp_path / "cache", "out": tmp_path / "out", "progress": False}
    result = ea_dgl.align(**pair.tables(), model="kdcoe", settings=settings, **options)
    proposed = pl.read_parquet(next((tmp_path / "out").rglob("proposed_links.parquet")))
    trained_on = result.matches.join(proposed, on=["left", "right"], suffix="_then")
    wrong = trained_on.join(pair.gold, on=["left", "right"], how="anti")
    assert len(wrong) > 20
    assert wrong["score"].mean() > 0.8
    assert wrong["probability"].mean() < 0.4
    assert (trained_on["probability"] <= trained_on["probability_then"]).all()


def test_without_seeds_agea_is_not_sure_of_its_wrong_pseudo_links(tmp_path):
    pair = generate_pair(400, unmatched=0.7, seed_share=0)
    tables = {name: table for name, table in pair.tables().items() if name != "seeds"}
    options = {"cache": tmp_path / "cache", "progress": False}
    choices = ea_dgl.align(**tables, model="agea", settings={"min_probability": 0}, **options)
    right, wrong = (
        choices.matches.join(pair.gold, on=["left", "right"], how=how) for how in ("semi", "anti")
    )
    assert (wrong["score"] >= 0.9).sum() > 50
    assert (wrong["probability"] >= 0.5).sum() < 0.2 * len(right)
    assert (right["probability"] >= 0.5).mean() > 0.85
