"""The tables of `ea-dgl cache`."""

from datetime import datetime
from pathlib import Path
from typing import get_args

from rich.console import Console
from rich.table import Column, Table

from ea_dgl.cache.inventory import Entry, Inventory, Status
from ea_dgl.cache.prune import format_size
from ea_dgl.pipeline.resolve_job import ALL_STAGES


def print_inventory(root: Path, inventory: Inventory, each: bool) -> None:
    entries = inventory.entries
    if not entries:
        print(f"{root} holds no artifacts.")
        return
    (print_entries if each else _print_stages)(entries)
    present = {entry.status for entry in entries}
    shares = ", ".join(
        f"{_size([entry for entry in entries if entry.status == status])} {status}"
        for status in get_args(Status)
        if status in present
    )
    print(f"{root} holds {_size(entries)}: {shares}.")
    for folder in inventory.outputs:
        print(f"Published in {folder}")


def print_entries(entries: list[Entry]) -> None:
    table = _table("artifact", "status", Column("size", justify="right"), "last used")
    for entry in sorted(entries, key=lambda entry: -entry.last_used):
        name = f"{entry.stage}/{entry.folder.name[:12]}"
        table.add_row(name, entry.status, _size([entry]), _last_used([entry]))
    Console(markup=False).print(table)


def _print_stages(entries: list[Entry]) -> None:
    numbers = (Column(title, justify="right") for title in ("artifacts", "size"))
    table = _table("stage", *numbers, "last used")
    for stage in dict.fromkeys([*ALL_STAGES, *(entry.stage for entry in entries)]):
        if own := [entry for entry in entries if entry.stage == stage]:
            table.add_row(stage, f"{len(own):,}", _size(own), _last_used(own))
    Console(markup=False).print(table)


def _table(*columns: str | Column) -> Table:
    return Table(*columns, box=None, pad_edge=False)


def _size(entries: list[Entry]) -> str:
    return format_size(sum(entry.size for entry in entries))


def _last_used(entries: list[Entry]) -> str:
    return f"{datetime.fromtimestamp(max(entry.last_used for entry in entries)):%Y-%m-%d %H:%M}"
