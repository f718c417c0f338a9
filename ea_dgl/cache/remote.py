"""Runs a recipe's function here or, under `--scheduler`, on a worker of the cluster."""

from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from ea_dgl.cache.access import Access
from ea_dgl.cache.artifact import Summary, Workspace
from ea_dgl.cache.layout import remove
from ea_dgl.cache.recipe import Recipe
from ea_dgl.common.cluster import current_cluster, sharing
from ea_dgl.common.errors import InputError
from ea_dgl.common.workers import on_worker


def run_recipe(
    recipe: Recipe, inputs: str, work: Workspace, shared: Path, access: Access
) -> Summary:
    """`inputs` is the recipe's digest of them, and `shared` a folder to use meanwhile."""
    cluster = current_cluster()
    if not cluster:
        return recipe.run(work)
    remove(shared)
    access.make_folder(shared)
    try:
        with sharing(cluster, shared, recipe.modules):
            attempt = partial(_attempt, recipe, inputs, shared, work.checkpoints, access)
            made = None if _stays_here(recipe) else on_worker(attempt)
            if made is None:
                return recipe.run(work)
        summary, folder = made
        folder.replace(work.folder)
        return summary
    finally:
        remove(shared)


def _stays_here(recipe: Recipe) -> bool:
    """Training has the progress bar, the device and the state between rounds, and sends out its
    chunks. Copying the user's files is no work for a worker."""
    return recipe.function.endswith(":train") or recipe.stage == "inputs"


def _attempt(
    recipe: Recipe, inputs: str, shared: Path, checkpoints: Path, access: Access
) -> tuple[Summary, Path] | None:
    """None if this machine lacks one of the user's files, or has another under its name."""
    try:
        if recipe.inputs_digest() != inputs:
            return None
    except InputError:
        return None
    # A folder for each attempt, since a worker that was given up for dead may still be writing.
    folder = Path(mkdtemp(dir=shared))
    access.make_folder(folder)
    return recipe.run(Workspace(folder, checkpoints)), folder
