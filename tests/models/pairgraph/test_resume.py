import pytest

from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.models.pairgraph import journal
from ea_dgl.models.pairgraph.search import Search
from ea_dgl.pipeline.job import STAGE_NAMES, make_job
from ea_dgl.pipeline.run import Run


class KilledError(Exception):
    pass


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Gives the model's digest, or None if it was killed, and how many rounds were run."""
    monkeypatch.setattr(journal, "LEAST_SECONDS", 0)
    files = generate_pair(150, seed_share=0.1, named=0.4).write(tmp_path / "input")
    del files["gold"]
    step = Search.step

    def train(killed_after=None):
        rounds = []

        def counted(search, round_):
            if len(rounds) == killed_after:
                raise KilledError
            rounds.append(step(search, round_))

        monkeypatch.setattr(Search, "step", counted)
        with Run(make_job(files | {"rerun": "train"})) as run:
            try:
                for stage in STAGE_NAMES[: STAGE_NAMES.index("train") + 1]:
                    run.perform(stage)
            except KilledError:
                return None, len(rounds)
            return run.artifacts["model"].digest, len(rounds)

    return train


def test_killed_after_every_round_it_repeats_none_and_ends_with_the_same_bytes(train, tmp_path):
    expected, rounds = train()
    assert rounds > 6
    for _ in range(rounds - 1):
        assert train(killed_after=1) == (None, 1)
    assert train(killed_after=1) == (expected, 1)
    assert not list(tmp_path.rglob("*.checkpoint"))


@pytest.mark.parametrize("fault", ["damaged", "open to others"])
def test_a_checkpoint_that_cannot_be_trusted_is_not_used(train, tmp_path, monkeypatch, fault):
    train(killed_after=1)
    (path,) = tmp_path.rglob("*.checkpoint")
    if fault == "damaged":
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)
    else:
        path.chmod(0o666)
    started = []
    start = Search.start_from_values
    monkeypatch.setattr(Search, "start_from_values", lambda *own: started.append(start(*own)))
    train(killed_after=0)
    assert len(started) == 1
    train(killed_after=0)
    assert len(started) == 1
