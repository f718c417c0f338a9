"""A model's extra tables, put into the user's own ids.

A column of indexes is named `SIDE_KIND`, with an optional ending after a colon that becomes its
name: `left_relation`, or `right_entity:head`. KIND is entity, relation or attribute. An index of
-1 becomes null. Other columns are stored as they are, and 2-D arrays as one list per row.

The export named `weights` is no table: its arrays, of any shapes, go into a safetensors file.
"""

from pathlib import Path

import polars as pl

from ea_dgl.common.arrays import Arrays, save_arrays
from ea_dgl.data_contracts import AttributeNames, Contract, Entities, Relations
from ea_dgl.data_contracts.exports import BY_FILE

EXPORTS = "exports"
_VOCABULARIES: dict[str, type[Contract]] = {
    "entity": Entities,
    "relation": Relations,
    "attribute": AttributeNames,
}


def in_user_ids(columns: Arrays, graphs: dict[str, Path]) -> pl.DataFrame:
    translated = []
    for title, values in columns.items():
        kind, _, alias = title.partition(":")
        side, _, vocabulary = kind.partition("_")
        series = pl.Series(alias or title, values)
        if side in graphs and vocabulary in _VOCABULARIES:
            ids = _VOCABULARIES[vocabulary].read(graphs[side])["id"]
            series = ids.gather(series.replace(-1, None)).rename(series.name)
        translated.append(series)
    return pl.DataFrame(translated)


def write_exports(exports: dict[str, Arrays], graphs: dict[str, Path], folder: Path) -> None:
    for name, columns in exports.items():
        (folder / EXPORTS).mkdir(exist_ok=True)
        path = folder / EXPORTS / name
        if name == "weights":
            save_arrays(columns, path.with_suffix(".safetensors"))
            continue
        table, stamp = in_user_ids(columns, graphs), f"{name}/1"
        # Another package's model may write tables that have no contract here.
        if contract := BY_FILE.get(name.removeprefix("left_").removeprefix("right_")):
            table, stamp = table.with_columns(contract.validate(table, cast=True)), contract.stamp()
        table.write_parquet(path.with_suffix(".parquet"), metadata={"ea_dgl.contract": stamp})


def read_export(model: Path, name: str, *columns: str) -> pl.DataFrame | None:
    """None unless the model wrote such a table, with these columns."""
    path = model / EXPORTS / f"{name}.parquet"
    if not path.is_file():
        return None
    table = pl.read_parquet(path, glob=False)
    return table.select(columns) if set(columns) <= set(table.columns) else None
