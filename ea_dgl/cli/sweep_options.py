"""Reads the lists, ranges and grids of a benchmark's options."""

import re
from collections import defaultdict

from ea_dgl.benchmark.grid import MOST_CELLS
from ea_dgl.cli.options import parse_assignments
from ea_dgl.common.errors import InputError


def parse_list(texts: list[str] | None) -> list[str]:
    return [item.strip() for text in texts or [] for item in text.split(",") if item.strip()]


def parse_numbers(texts: list[str] | None, option: str) -> list[int]:
    numbers: list[int] = []
    for item in parse_list(texts):
        found = re.fullmatch(r"(\d{1,10})(?:\s*-\s*(\d{1,10}))?", item)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not span:
            raise InputError(f"{option} takes numbers such as 1,3 or 1-5, not '{item}'.")
        if len(span) > MOST_CELLS:
            raise InputError(
                f"A benchmark takes at most {MOST_CELLS:,} cells, not {option} {item}."
            )
        numbers += span
    return numbers


def parse_grid(texts: list[str] | None) -> dict[str, list[str]]:
    grid: dict[str, list[str]] = defaultdict(list)
    for text in texts or []:
        if "=" not in text:
            raise InputError(f"--grid takes KEY=VALUE,VALUE, not '{text}'.")
        for key, values in parse_assignments([text]).items():
            grid[key] += parse_list([values])
    return dict(grid)


def parse_alignments(texts: list[str] | None) -> dict[str, str]:
    alignments: dict[str, str] = {}
    for text in texts or []:
        name, _, path = map(str.strip, text.partition("="))
        if not (name and path):
            raise InputError(f"--alignment takes NAME=FILE, not '{text}'.")
        if alignments.setdefault(name, path) != path:
            raise InputError(f"Two alignments are called '{name}'.")
    return alignments
