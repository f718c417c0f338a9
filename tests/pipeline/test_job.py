import pytest

from ea_dgl import InputError
from ea_dgl.pipeline.job import make_job


def test_a_run_files_paths_start_from_its_folder_and_options_override_it(tmp_path, monkeypatch):
    config = tmp_path / "runs" / "job.yaml"
    config.parent.mkdir()
    config.write_text(
        "left: a.tsv\nright: b.tsv\nleft-attributes: names.tsv\nseeds:\nprevious: out\n"
        "settings: {rounds: 3, seed: 1, word_vectors: glove.txt}\n"
    )
    monkeypatch.chdir(tmp_path)
    job = make_job({"right": "c.tsv", "model": None, "settings": {"seed": 2}}, config)
    assert (job.left, job.right) == (config.parent / "a.tsv", tmp_path / "c.tsv")
    assert (job.left_attributes, job.seeds) == (config.parent / "names.tsv", None)
    assert job.previous == config.parent / "out"
    assert job.previous not in job.paths()
    assert job.settings == {"rounds": 3, "seed": 2, "word_vectors": f"{config.parent}/glove.txt"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("left: a\nrigth: b\n", "Unknown option 'rigth'. Did you mean 'right'"),
        ("left: a\nright: [b\nseeds: c\n", r"job.yaml, line 3: not valid YAML"),
        ("- a\n- b\n", "expected lines of `option: value`"),
        ("left: a\nfold: 0\n", "Bad option fold=0"),
        ("left: a\nscheduler: my cluster\n", "expected a host and a port"),
        ("model: agea\n", "Give two graph files"),
    ],
)
def test_a_bad_run_file_names_its_fault(tmp_path, text, message):
    (tmp_path / "job.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        make_job({}, tmp_path / "job.yaml")
