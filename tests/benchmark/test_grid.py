import pytest

from ea_dgl.benchmark import benchmark
from ea_dgl.benchmark.grid import make_cells
from ea_dgl.benchmark.sweep import Sweep
from ea_dgl.cli.sweep_options import parse_grid, parse_numbers
from ea_dgl.common.errors import InputError


def cells(*datasets, **options):
    return make_cells(Sweep(datasets=datasets, **options))


def test_every_combination_once(benchmark_folder):
    found = cells(
        benchmark_folder(), folds=[1, 2, 2], random_seeds=[3, 4], grid={"rounds": ["1", 2, "2"]}
    )
    assert [str(cell) for cell in found] == [
        f"toy, pairgraph, rounds={rounds}, fold {fold}, seed {seed}"
        for rounds in (1, 2)
        for fold in (1, 2)
        for seed in (3, 4)
    ]
    assert (found[-1].job.fold, found[-1].job.settings) == (2, {"rounds": 2, "seed": 4})


def test_a_setting_goes_to_the_models_that_have_it(run_file):
    found = cells(
        run_file(), models=["PairGraph", "agea"], grid={"layers": [1, 3]}, settings={"rounds": 2}
    )
    assert [(cell.job.model, cell.job.settings) for cell in found] == [
        ("pairgraph", {"rounds": 2}),
        ("agea", {"layers": 1}),
        ("agea", {"layers": 3}),
    ]


def test_decoder_and_threshold_vary_like_settings(run_file):
    found = cells(run_file(), grid={"decoder": ["Greedy", "belief"]}, settings={"threshold": "0"})
    assert [(cell.varied["decoder"], cell.job.threshold) for cell in found] == [
        ("greedy", 0),
        ("belief", 0),
    ]


def test_a_run_file_keeps_its_model_choices_to_its_model(run_file):
    path = run_file("model: agea\ndecoder: csls\nout: o\nsettings: {seed: 7, top_k: 20}\n")
    assert [cell.job.model for cell in cells(path)] == ["agea"]
    own, other = (cell.job for cell in cells(path, models=["agea", "pairgraph"]))
    assert (own.decoder, own.settings, own.out) == ("csls", {"seed": 7, "top_k": 20}, None)
    assert (other.decoder, other.settings) == (None, {"top_k": 20})


def test_folds_apply_to_folders_and_names_stay_apart(benchmark_folder, run_file):
    first, second = benchmark_folder("a/fr_en"), benchmark_folder("b/fr_en")
    found = cells(first, second, first, run_file(), folds=[1, 2])
    assert [(cell.dataset, cell.job.fold) for cell in found] == [
        ("a/fr_en", 1),
        ("a/fr_en", 2),
        ("b/fr_en", 1),
        ("b/fr_en", 2),
        ("own.yaml", None),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "pairgrap"}, "Did you mean 'pairgraph'"),
        ({"grid": {"round": [1]}}, "Did you mean 'rounds'"),
        ({"settings": {"layers": 1}}, "Unknown setting 'layers'"),
        ({"grid": {"rounds": [1, 0]}}, "Bad setting rounds=0"),
        ({"grid": {"decoder": ["best"]}}, "Unknown decoder"),
        ({"grid": {"rounds": []}}, "no values for 'rounds'"),
        ({"grid": {"rounds": [1]}, "settings": {"rounds": 2}}, "both fixed and in the grid"),
        ({"random_seeds": [1], "settings": {"seed": 2}}, "either random seeds"),
        ({"folds": [1, 2]}, "Only benchmark folders have folds"),
        ({"metric": "accuracy"}, "Bad option metric"),
        ({"grid": {"rounds": range(1, 200)}, "random_seeds": range(99)}, "at most 10,000"),
    ],
)
def test_a_bad_request_is_refused_before_any_cell(run_file, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        benchmark(run_file(), **options)
    assert not (tmp_path / "cache" / "artifacts" / "ingest").exists()


def test_a_bad_data_set_is_named(run_file, tmp_path):
    for path, message in [
        (tmp_path / "absent", "absent: No such file"),
        (run_file(name="a.yaml", without=["gold"]), r"a\.yaml: .* no `gold`"),
        (run_file("settings: {round: 1}", name="b.yaml"), "Did you mean 'rounds'"),
        (tmp_path / "pair" / "left.tsv", "expected a benchmark folder, or a run file"),
        (tmp_path / "pair", "not a benchmark folder"),
    ]:
        with pytest.raises(InputError, match=message):
            benchmark(path)


def test_a_scheduler_address_needs_a_host_and_a_port():
    for text in ("tcp://127.0.0.1:8786", "node-1:8786", "tls://[::1]:8786"):
        assert Sweep(datasets=["x"], scheduler=text).scheduler == text
    for text in ("8786", "tcp://node", "http://node:8787/status", "two words:1"):
        with pytest.raises(ValueError, match="a host and a port"):
            Sweep(datasets=["x"], scheduler=text)


def test_lists_as_users_type_them():
    assert parse_numbers(["1-3, 5", "7"], "--folds") == [1, 2, 3, 5, 7]
    assert parse_grid(["top-k = 10, 20,", "top_k=30"]) == {"top_k": ["10", "20", "30"]}
    for text in ("5-1", "one", "1.5", "0-9999999999"):
        with pytest.raises(InputError, match="--folds"):
            parse_numbers([text], "--folds")
    with pytest.raises(InputError, match="--grid takes"):
        parse_grid(["rounds"])
