"""Trains every model briefly on the CPU and on the GPU, and compares accuracy and time.

    python benchmarks/prepare_pair.py pair    # anywhere
    python benchmarks/devices.py pair         # on the machine with the GPU

This script loads neither Polars nor Prefect. It exits with 1 if a model fails, or if its Hits@1
differs between the devices by more than the tolerance.
"""

import argparse
import sys
import time
import traceback
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from ea_dgl.common.arrays import Arrays, Ints, load_arrays
from ea_dgl.common.errors import InputError
from ea_dgl.models.registry import load_model, model_names
from ea_dgl.nn.kernels import kernels_for
from ea_dgl.train.device import choose_device
from ea_dgl.train.graphs import GraphPair, KnowledgeGraph
from ea_dgl.train.model import Task


def read_task(path: Path) -> tuple[Task, Ints]:
    """What prepare_pair.py saved, and the test links."""
    groups: dict[str, Arrays] = defaultdict(dict)
    for key, array in load_arrays(path).items():
        group, _, name = key.partition("/")
        groups[group][name] = array
    left, right = (
        KnowledgeGraph(side["entity_count"].item(), side["triples"], side["attributes"])
        for side in (groups.pop("left"), groups.pop("right"))
    )
    graphs = GraphPair(left, right, groups.pop("literals")["count"].item())
    links = groups.pop("links")
    task = Task(graphs, groups, links["training"], links["validation"], links["rejected"])
    return task, links["test"].astype(np.int64)


def train_briefly(name: str, task: Task, test: Ints, epochs: int) -> tuple[float, float]:
    """Seconds of training, and Hits@1 among the test entities."""
    model = load_model(name)
    brief = {"epochs": epochs} if "epochs" in model.settings_type.model_fields else {}
    start = time.perf_counter()
    scorer = model(model.settings_type(**brief)).fit(task).scorer
    seconds = time.perf_counter() - start
    first, last = scorer.places(test[:, 0], test[:, 1], np.unique(test[:, 1]))
    return seconds, float(((first == 1) / last).mean())


def compare(name: str, given: argparse.Namespace) -> bool:
    task, test = read_task(given.pair / f"{name}.safetensors")
    runs = []
    for device in ("cpu", given.device):
        # Once untimed, to load and compile the kernels.
        train_briefly(name, replace(task, device=device), test, epochs=1)
        runs.append(train_briefly(name, replace(task, device=device), test, given.epochs))
    (cpu_seconds, cpu_hits), (seconds, hits) = runs
    agree = abs(hits - cpu_hits) <= given.tolerance
    times = f"{cpu_seconds:.2f} | {seconds:.2f} | {cpu_seconds / seconds:.1f}"
    print(f"| {name} | {times} | {cpu_hits:.3f} | {hits:.3f} | {'yes' if agree else 'NO'} |")
    return agree


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pair", type=Path, help="the folder that prepare_pair.py wrote")
    parser.add_argument("--model", action="append", choices=model_names())
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--tolerance", type=float, default=0.03)
    given = parser.parse_args()
    try:
        device = torch.empty(0, device=choose_device(given.device)).device
    except InputError as error:
        sys.exit(f"Error: {error}")
    where = torch.cuda.get_device_name() if device.type == "cuda" else "the CPU"
    kernels = kernels_for(device).__name__
    print(f"{torch.get_num_threads()} CPU threads against {where}, on {kernels}.\n")
    print("| Model | CPU s | Device s | Speed-up | Hits@1, CPU | Hits@1, device | Agree |")
    print("| --- " * 7 + "|")
    sound = True
    for name in given.model or model_names():
        try:
            sound &= compare(name, given)
        except Exception:
            traceback.print_exc()
            print(f"| {name} | | | | | | failed |")
            sound = False
    sys.exit(not sound)


if __name__ == "__main__":
    main()
