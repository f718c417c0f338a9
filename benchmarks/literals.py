"""Each model that rests on literals, with them and without, on small pairs of RDF graphs.

    python benchmarks/literals.py FOLDER...

Each folder holds left.*, right.* and the links as gold.* or reference.*. A random fifth of the
links are the seeds. It prints Hits@1 among all entities without a seed.
"""

import argparse
from pathlib import Path

import ea_dgl
from ea_dgl.common.settings import SIDES
from ea_dgl.formats.links import read_links

MODELS = ("attre", "imuse", "kdcoe", "multike")


def cell(folder: Path, model: str) -> str:
    links = read_links(next(folder.glob("gold.*"), None) or next(folder.glob("reference.*")))
    shuffled = links.rows.select(SIDES).sort(SIDES).sample(fraction=1, shuffle=True, seed=0)
    count = len(shuffled) // 5
    results = (
        ea_dgl.align(
            *(next(folder.glob(f"{side}.*")) for side in SIDES),
            seeds=shuffled[:count],
            gold=shuffled[count:],
            model=model,
            settings={"literals": literals},
            progress=False,
        )
        for literals in (True, False)
    )
    return " / ".join(f"{each.metrics['all_candidates']['hits@1']:.3f}" for each in results)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    print(f"| With literals / without | {' | '.join(MODELS)} |")
    print("| --- " * (1 + len(MODELS)) + "|")
    for folder in parser.parse_args().folders:
        cells = [cell(folder, model) for model in MODELS]
        print(f"| {folder.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
