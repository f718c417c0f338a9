"""Saves each model's input as plain arrays, for devices.py to train on.

    python benchmarks/prepare_pair.py OUT [BENCHMARK_FOLDER] [--entities N]

Without a benchmark folder it generates a pair.
"""

import argparse
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from ea_dgl.common.arrays import Arrays, load_arrays, save_arrays
from ea_dgl.data_contracts import TestLinks
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.models.registry import model_names
from ea_dgl.pipeline.job import STAGE_NAMES, Job, make_job
from ea_dgl.pipeline.run import Run
from ea_dgl.stages.features import FEATURES_FILE
from ea_dgl.stages.split.known import KnownLinks
from ea_dgl.train.graphs import GraphPair, load_heterograph


def model_input(job: Job) -> Arrays:
    """By group and name, with a slash between."""
    with Run(job) as run:
        for stage in STAGE_NAMES[: STAGE_NAMES.index("train")]:
            run.perform(stage)
        made = run.artifacts
        graphs = GraphPair.from_heterograph(load_heterograph(made["graph"].folder))
        test = TestLinks.read(made["test"].folder).drop_nulls().to_numpy()
        groups = {
            "left": asdict(graphs.left),
            "right": asdict(graphs.right),
            "literals": {"count": graphs.literal_count},
            "links": asdict(KnownLinks.read(made["training"], made["validation"])) | {"test": test},
            **{kind: load_arrays(made[kind].folder / FEATURES_FILE) for kind in run.plan.features},
        }
    return {f"{group}/{name}": value for group, of in groups.items() for name, value in of.items()}


def prepare(out: Path, inputs: dict[str, Path]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for model in model_names():
        save_arrays(model_input(make_job(inputs | {"model": model})), out / f"{model}.safetensors")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--entities", type=int, default=3000, help="of each generated graph")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if given.folder:
            prepare(given.out, {"left": given.folder})
        else:
            prepare(given.out, generate_pair(given.entities).write(Path(scratch)))


if __name__ == "__main__":
    main()
