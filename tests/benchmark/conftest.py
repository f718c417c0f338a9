import pytest

from ea_dgl.datasets.synthetic.pair import generate_pair


@pytest.fixture(scope="session")
def pair():
    return generate_pair(60, seed_share=0.3)


@pytest.fixture
def run_file(pair, tmp_path):
    """Writes a run file for the pair, with some more lines."""
    files = pair.write(tmp_path / "pair")

    def write(more="", name="own.yaml", without=()):
        lines = [f"{key}: {path.name}\n" for key, path in files.items() if key not in without]
        (tmp_path / "pair" / name).write_text("".join(lines) + more)
        return tmp_path / "pair" / name

    return write


@pytest.fixture
def benchmark_folder(pair, tmp_path):
    def write(name="toy"):
        folder = tmp_path / name
        folder.mkdir(parents=True)
        tables = {
            "rel_triples_1": pair.left,
            "rel_triples_2": pair.right,
            "ent_links": pair.seeds.vstack(pair.gold.drop_nulls()),
        }
        for file, table in tables.items():
            table.write_csv(folder / file, separator="\t", include_header=False)
        return folder

    return write
