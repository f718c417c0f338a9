"""AGEA's motivating experiment: how much better would models be without the noisy edges?

    python benchmarks/noisy_edges.py DATA/dbp15k/zh_en [--model NAME]... [--removed SHARE]...

An edge is noisy unless the gold partners of its two ends are neighbours in the other graph. Taking
such edges out uses the test links, so the figures are ceilings, not results. The folder must have
DBP15K's layout. AGEA runs with its adaptive weights off, since they are the cure under test.
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ea_dgl.benchmark.cell import run_cell
from ea_dgl.common.arrays import Bools, Ints
from ea_dgl.pipeline.job import make_job
from ea_dgl.scoring.pairs import pair_keys


def noisy(triples: Ints, other_triples: Ints, links: Ints) -> Bools:
    """`links` pairs an entity of `triples` with one of `other_triples`."""
    partner = np.full(max(triples.max(), links.max()) + 1, -1)
    partner[links[:, 0]] = links[:, 1]
    heads, _, tails = other_triples.T
    adjacent = np.concatenate([pair_keys(heads, tails), pair_keys(tails, heads)])
    return ~np.isin(pair_keys(partner[triples[:, 0]], partner[triples[:, 2]]), adjacent)


def write_cleaned(source: Path, target: Path, share: float) -> int:
    """Copy the benchmark without that share of its noisy triples, and count those that stay."""
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    left, right, links = (
        np.loadtxt(source / name, dtype=np.int64)
        for name in ("triples_1", "triples_2", "ref_ent_ids")
    )
    rng, count = np.random.default_rng(0), 0
    for side, view in enumerate([(left, right, links), (right, left, links[:, ::-1])], start=1):
        kept = view[0][~(noisy(*view) & (rng.random(len(view[0])) < share))]
        np.savetxt(target / f"triples_{side}", kept, "%d", "\t")
        count += len(kept)
    return count


def hits_at_1(folder: Path, model: str) -> str:
    settings = {"adaptive_weights": False} if model == "agea" else {}
    options = {"model": model, "settings": settings, "decoder": "greedy", "device": "cpu"}
    outcome = run_cell(make_job({"left": folder, **options}))
    if not outcome.metrics:
        sys.exit(f"{model} {outcome}")
    return f"{outcome.metrics['test_candidates']['hits@1']:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", action="append", help="default: gcn-align and agea")
    parser.add_argument("--removed", action="append", type=float, help="default: 0 and 1")
    given = parser.parse_args()
    models = given.model or ["gcn-align", "agea"]
    print(f"| Noisy edges removed | Triples | {' | '.join(models)} |")
    print("| --- " * (len(models) + 2) + "|")
    for share in given.removed or [0, 1]:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, "pair")
            count = write_cleaned(given.folder, folder, share)
            figures = " | ".join(hits_at_1(folder, model) for model in models)
        print(f"| {share:.0%} | {count:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
