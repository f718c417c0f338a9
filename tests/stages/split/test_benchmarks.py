import gzip

import pytest

from ea_dgl.common.errors import InputError
from ea_dgl.data_contracts import Attributes, Entities, Relations

LINKS = [(str(number), str(number + 100)) for number in range(100)]


def write(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in files.items():
        (folder / name).write_text(
            "".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8"
        )
    return folder


def ring(start):
    return [(start + number, 0, start + (number + 1) % 100) for number in range(100)]


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "ids", triples_1=ring(0), triples_2=ring(100), ref_ent_ids=LINKS)


@pytest.fixture
def openea(tmp_path):
    values = [(0, "born", '"1815"^^<http://www.w3.org/2001/XMLSchema#gYear>'), (1, "x", '"a\tb"')]
    graphs = {"rel_triples_1": ring(0), "rel_triples_2": ring(100), "attr_triples_1": values}
    write(tmp_path, ent_links=LINKS, attr_triples_2=[], **graphs)
    for fold, links in [(1, LINKS), (2, LINKS[::-1])]:
        parts = {"train_links": links[:20], "valid_links": links[20:30], "test_links": links[30:]}
        write(tmp_path / "721_5fold" / str(fold), **parts)
    return tmp_path


def test_thirty_percent_train_and_the_fold_varies_which(split, folder):
    first, second = split(left=folder), split(left=folder, fold=2)
    assert (len(first.training), len(first.validation), len(first.test)) == (30, 0, 70)
    assert first.training | first.test == set(LINKS)
    assert len(second.training) == 30
    assert len(first.training & second.training) < 20
    write(folder, ref_ent_ids=LINKS[::-1])
    assert split(left=folder, fold=1).training == first.training


def test_validation_never_takes_from_the_test_links(split, folder):
    made = split({"validation_share": 0.2}, left=folder)
    assert (len(made.training), len(made.validation)) == (24, 6)
    assert made.test == split(left=folder).test


def test_thirty_ten_sixty(split, folder):
    made = split({"train_share": 0.4, "validation_share": 0.25}, left=folder)
    assert (len(made.training), len(made.validation), len(made.test)) == (30, 10, 60)
    assert made.training | made.validation | made.test == set(LINKS)


@pytest.mark.parametrize("repeated", [True, False])
def test_sup_ent_ids_are_the_training_links(split, folder, repeated):
    write(folder, sup_ent_ids=LINKS[:10], ref_ent_ids=LINKS if repeated else LINKS[10:])
    made = split(left=folder)
    assert (made.training, made.test) == (set(LINKS[:10]), set(LINKS[10:]))
    other = split(left=folder, fold=2)
    assert len(other.training) == 10
    assert other.training != made.training


def test_own_seeds_or_gold_replace_that_part(split, folder):
    assert split(left=folder, seeds="0\t100\n").test == set(LINKS[1:])
    plain = split(left=folder)
    made = split(left=folder, gold="\t".join(min(plain.test)))
    assert made.test == {min(plain.test)}
    assert made.artifacts["training"].digest == plain.artifacts["training"].digest


def test_the_lists_of_the_ids_layout(split, folder):
    iris = [(number, f"http://x.org/{word}") for number, word in enumerate(["北京", "New_York"])]
    write(
        folder,
        ent_ids_1=[*iris, (500, "http://x.org/Alone")],
        ent_names_1=[(0, "Beijing"), (1, "")],
        rel_ids_1=[(0, "http://x.org/next")],
        training_attrs_1=[(iris[1][1], "area", "mayor"), ("http://x.org/Elsewhere", "area")],
    )
    left = split(left=folder).artifacts["left"].folder
    entities = Entities.read(left)
    named = dict(entities.drop_nulls().select("id", "name").rows())
    assert named == {"0": "Beijing", "1": "New York", "500": "Alone"}
    assert Relations.read(left)["id"].to_list() == ["http://x.org/next"]
    assert entities["id"].gather(Attributes.read(left)["entity"]).to_list() == ["1", "1"]


def test_gzipped_files(split, folder):
    expected = split(left=folder).test
    for path in list(folder.iterdir()):
        path.with_suffix(".gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    assert split(left=folder).test == expected


def test_openea_has_its_own_folds(split, openea):
    made = split({"validation_share": 0.5}, left=openea, fold=2)
    assert (made.training, made.validation) == (set(LINKS[80:]), set(LINKS[70:80]))
    assert made.test == set(LINKS[:70])
    assert set(Attributes.read(made.artifacts["left"].folder)["value"]) == {"1815", "a\tb"}
    assert len(split({"train_share": 0.5}, left=openea).test) == 50
    with pytest.raises(InputError, match="no fold 3, only 1, 2"):
        split(left=openea, fold=3)


def test_bad_folders(split, folder):
    with pytest.raises(InputError, match="--fold picks a split of a benchmark"):
        split(left=folder / "triples_1", right=folder / "triples_2", fold=2)
    with pytest.raises(InputError, match="two graph files, or one benchmark folder"):
        split(left=folder / "triples_1")
    write(folder, triples_2=[(100, 0, 101), (100, 0)])
    with pytest.raises(InputError, match="triples_2, line 2: expected head, relation, tail"):
        split(left=folder)
    (folder / "ref_ent_ids").unlink()
    with pytest.raises(InputError, match="it has no ref_ent_ids or ent_links"):
        split(left=folder)
