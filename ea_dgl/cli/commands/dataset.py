"""`ea-dgl dataset`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ea_dgl.cli.printing import printable

group = Typer(
    name="dataset", help="Download, describe and sample benchmark data.", no_args_is_help=True
)
app = Typer()
app.add_typer(group)

Left = Annotated[
    Path, Argument(metavar="LEFT", help="The left graph's triples, or a benchmark folder.")
]
Right = Annotated[Path | None, Argument(metavar="[RIGHT]", help="The right graph's triples.")]
Attributes = Annotated[
    Path | None, Option(metavar="FILE", help="Rows of entity, attribute, value.")
]
Links = Annotated[
    Path | None, Option("--links", "--gold", metavar="FILE", help="All the known links.")
]


@group.command("list")
def list_datasets() -> None:
    """Name the data sets that can be downloaded."""
    from itertools import groupby
    from textwrap import fill

    from ea_dgl.datasets.catalogue import DATASETS

    for archive, names in groupby(DATASETS, lambda name: DATASETS[name].archive):
        listed = fill(
            "  ".join(names),
            100,
            initial_indent="  ",
            subsequent_indent="  ",
            break_on_hyphens=False,
        )
        print(f"{archive.credit}\n{archive.address}\n{listed}\n")


@group.command()
def download(
    name: Annotated[str, Argument(metavar="NAME", help="One of `ea-dgl dataset list`.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder.  [default: NAME]")
    ] = None,
    source: Annotated[
        str | None,
        Option("--from", metavar="FILE|URL", help="A copy of the publisher's archive."),
    ] = None,
    archives: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where archives are kept.  [default: the user's cache]"),
    ] = None,
) -> None:
    """Fetch a published data set from its authors, and check it."""
    from ea_dgl.datasets import download as downloading
    from ea_dgl.datasets.catalogue import DATASETS, find_dataset

    name = find_dataset(name)
    out = out or Path(name)
    archive = downloading.download(name, out, source, archives)
    print(f"Unpacked {name} from {archive} into {out}.\nCredit: {DATASETS[name].archive.credit}.")


@group.command()
def stats(
    left: Left,
    right: Right = None,
    left_attributes: Attributes = None,
    right_attributes: Attributes = None,
    gold: Links = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Print the sizes, degrees and clustering of a pair."""
    options = dict(locals())
    import json

    from ea_dgl.datasets.pair import LinkedPair
    from ea_dgl.datasets.statistics import describe
    from ea_dgl.pipeline.job import make_job

    del options["as_json"]
    pair = LinkedPair.read(make_job(options))
    figures = describe(pair)
    if as_json:
        print(json.dumps({"format_version": 1, **figures, "notices": pair.notices}, indent=1))
    else:
        _print_figures({str(side): own for side, own in figures.items()}, pair.notices)


@group.command()
def sample(
    left: Left,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")],
    right: Right = None,
    left_attributes: Attributes = None,
    right_attributes: Attributes = None,
    gold: Links = None,
    size: Annotated[int, Option(metavar="N", help="Links, and so entities a side.")] = 15_000,
    method: Annotated[
        str, Option(metavar="ids|random|pagerank", help="ids keeps the degree distribution.")
    ] = "ids",
    dense: Annotated[bool, Option("--dense", help="First double the mean degree (V2).")] = False,
    seed: Annotated[int, Option(metavar="N", help="The random seed.")] = 0,
) -> None:
    """Draw a smaller pair, in OpenEA's layout with five folds."""
    options = dict(locals()) | {"method": method.lower()}
    from ea_dgl.common.settings import validated
    from ea_dgl.datasets import sample as sampling
    from ea_dgl.pipeline.job import make_job

    chosen = {key: options.pop(key) for key in sampling.SampleSettings.model_fields}
    settings = validated(sampling.SampleSettings, chosen, "option")
    record = sampling.sample(make_job(options), settings, out)
    parts = {"source": record.source, "sample": record.sample}
    columns = {f"{part} {side}": own for part in parts for side, own in parts[part].items()}
    _print_figures(columns, record.notices)
    print(f"The source is the linked part of the given pair. The sample is in {out}.")


def _print_figures(columns: Mapping[str, Mapping[str, float]], notices: Iterable[str]) -> None:
    def written(name: str, value: float | None) -> str:
        if value is None:
            return ""
        if "share" in name or "divergence" in name:
            return f"{value:.2%}"
        digits = {"mean_degree": 2, "clustering": 3}.get(name, 0 if value % 1 == 0 else 1)
        return f"{value:,.{digits}f}"

    for notice in notices:
        print(f"Note: {printable(notice)}")
    names = list(dict.fromkeys(name for figures in columns.values() for name in figures))
    width = max(map(len, names))
    print(" " * width + "".join(f"{title:>14}" for title in columns))
    for name in names:
        cells = (f"{written(name, figures.get(name)):>14}" for figures in columns.values())
        print(name.replace("_", " ").ljust(width) + "".join(cells))
