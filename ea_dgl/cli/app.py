"""Gathers the commands, and turns expected failures into one line."""

import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import NoReturn

import typer

from ea_dgl import __version__
from ea_dgl.cache.store import InputChangedError
from ea_dgl.cli import commands
from ea_dgl.cli.printing import printable
from ea_dgl.common.collector import spare_the_collector
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.disk import LASTING

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in iter_modules(commands.__path__, f"{commands.__name__}."):
    app.add_typer(import_module(module.name).app)


@app.callback(invoke_without_command=True)
def root(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Find which entities of two knowledge graphs are the same thing."""
    if version:
        typer.echo(__version__)
        raise typer.Exit


def main() -> None:
    spare_the_collector()
    try:
        app()
    except InputError as error:
        _fail(error, 2)
    except (InputChangedError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in LASTING:
            raise
        _fail(error, 1)
    except MemoryError as error:
        _fail(MemoryError(f"Not enough memory: {str(error) or 'none is left'}."), 1)


def _fail(error: Exception, status: int) -> NoReturn:
    print("Error:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
    sys.exit(status)
