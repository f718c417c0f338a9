"""The array types that the stages and models exchange, and their file format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Bools = NDArray[np.bool_]
type Arrays = dict[str, NDArray[Any]]


def save_arrays(arrays: Mapping[str, NDArray[Any]], path: Path) -> None:
    # safetensors writes the raw buffer, so a strided view would be saved scrambled.
    save_file({name: np.asarray(array, order="C") for name, array in arrays.items()}, path)


def load_arrays(path: Path) -> Arrays:
    return load_file(path)


def offsets(sorted_keys: Ints, count: int) -> Ints:
    """Where each of `count` keys starts in a sorted array, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(np.bincount(sorted_keys, minlength=count))])


def membership(members: Ints, count: int) -> Bools:
    mask = np.zeros(count, dtype=bool)
    mask[members] = True
    return mask
