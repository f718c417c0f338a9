"""`ea-dgl cache`."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option, Typer

from ea_dgl.cli.options import Cache

group = Typer(name="cache")
app = Typer()
app.add_typer(group)


def _root(given: Path | None) -> Path:
    from ea_dgl.pipeline.base_job import default_cache

    return given.expanduser().absolute() if given else default_cache()


@group.callback(invoke_without_command=True)
def cache(
    context: Context,
    cache: Cache = None,
    each: Annotated[bool, Option("--list", help="One line per artifact, not per stage.")] = False,
) -> None:
    """Show what the cache holds, or prune it."""
    context.obj = cache
    if context.invoked_subcommand is None:
        from ea_dgl.cache.inventory import take_inventory
        from ea_dgl.cli.cache_listing import print_inventory

        print_inventory(_root(cache), take_inventory(_root(cache)), each)


@group.command()
def prune(
    context: Context,
    max_size: Annotated[
        str | None, Option(metavar="SIZE", help="Remove the least recently used, down to this.")
    ] = None,
    unused_days: Annotated[
        float | None,
        Option(metavar="N", min=0, max=36500, help="Remove what no run has used for so long."),
    ] = None,
    everything: Annotated[bool, Option("--all", help="Remove all that may be removed.")] = False,
    stages: Annotated[
        list[str] | None,
        Option("--stage", metavar="STAGE", help="Touch only this stage; alone, remove all of it."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would go.")] = False,
    cache: Cache = None,
) -> None:
    """Remove the leftovers of killed runs, and what the options select.

    What a running job uses and what an output folder shows always stays.
    """
    from datetime import timedelta

    from ea_dgl.cache import prune as pruning
    from ea_dgl.cache.inventory import markers
    from ea_dgl.cli.cache_listing import print_entries
    from ea_dgl.common.errors import InputError, unknown_name
    from ea_dgl.pipeline.resolve_job import ALL_STAGES

    root = _root(cache or context.obj)
    limit = None if max_size is None else pruning.parse_size(max_size)
    selected = limit is not None or unused_days is not None
    if everything and selected:
        raise InputError("Give either --all, or --max-size and --unused-days.")
    stages = [stage.lower() for stage in stages or []]
    known = {*ALL_STAGES, *(marker.parent.name for marker in markers(root))}
    for stage in sorted(set(stages) - known):
        raise unknown_name("stage", stage, known)
    if everything or (stages and not selected):
        limit = 0
    age = None if unused_days is None else timedelta(days=unused_days)
    pruned = pruning.prune(root, limit, unused_for=age, stages=stages, dry_run=dry_run)
    if dry_run and pruned.removed:
        print_entries(pruned.removed)
    print(pruned.describe("Would free" if dry_run else "Freed"))
