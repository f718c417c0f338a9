import torch
from threadpoolctl import threadpool_limits

import ea_dgl
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.datasets.synthetic.records import generate_records

# `pairgraph` gives a thread 2,000 entities at a time, so those without a seed make three chunks.
ENTITIES = 6000


def test_the_number_of_threads_changes_no_score(tmp_path):
    files = generate_pair(ENTITIES, seed_share=0.2).write(tmp_path / "input")
    before, found = torch.get_num_threads(), []
    try:
        for threads in (1, 3):
            torch.set_num_threads(threads)
            result = ea_dgl.align(**files, rerun="features")
            assert not result.record.stages["train"].cached
            found.append(result.candidates)
    finally:
        torch.set_num_threads(before)
    assert found[0]["left"].n_unique() > 4000
    assert found[0].equals(found[1])


def test_nor_do_the_threads_of_numpy_on_tables(tmp_path):
    files, found = generate_records(400, noise=0.8).write(tmp_path / "input"), []
    for threads in (1, 3):
        with threadpool_limits(threads, "blas"):
            result = ea_dgl.align(**files, cache=tmp_path / "cache", rerun="train")
        found.append(result.record.artifact("model").digest)
    assert found[0] == found[1]
