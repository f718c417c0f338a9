"""Files of clusters or pairs, as links between the entities of the sources."""

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ea_dgl.common.errors import InputError
from ea_dgl.common.ids import indexes_of
from ea_dgl.common.settings import SIDES
from ea_dgl.formats.input_files import InputFiles
from ea_dgl.formats.tables.table import some
from ea_dgl.formats.verdicts import NEITHER, YES
from ea_dgl.results.cluster_answers import ANSWER, PAIR, SCHEMA, end_key, entity_key, ordered
from ea_dgl.stages.split.cluster_tables import Mentions, read_mentions
from ea_dgl.stages.split.source_ids import SourceIds

ENTITY = ["source", "id"]
NO_LINKS = pl.DataFrame(schema=SCHEMA).select(ANSWER)


def read_known_links(files: InputFiles, ids: SourceIds, noun: str) -> pl.DataFrame:
    """Each once, with whether it holds as `answer`. A cluster is linked to its least member."""
    return _links(_read(files, ids, noun))


def read_truth(files: InputFiles, ids: SourceIds) -> pl.DataFrame:
    """Each linkable entity that the gold names, with the number of its cluster as `truth`."""
    rows = _read(files, ids, "gold")
    if not rows["answer"].all():
        # Refuses a pair that is marked both yes and no.
        _links(rows)
    joined = rows.filter("answer").select("entity", first=pl.col("entity").first().over("group"))
    labels = _connected(joined["entity"], joined["first"], len(ids.every))
    listed = rows["entity"].unique().sort()
    return ids.every[listed].select(ENTITY).with_columns(truth=labels.gather(listed))


def without_clashes(links: pl.DataFrame) -> pl.DataFrame:
    """Each link once. The rows have a `path` and a `line`, for the message."""
    links = ordered(links).unique(ANSWER, keep="first", maintain_order=True)
    if links["answer"].n_unique() > 1 and len(both := links.filter(pl.len().over(PAIR) > 1)):
        first, second = both.join(both.head(1), on=PAIR, how="semi").to_dicts()
        where = f"line {first['line']}" + f" of {first['path']}" * (first["path"] != second["path"])
        problem = f"{first['left']!r} = {first['right']!r} is marked both yes and no"
        raise InputError(f"{problem}, here and on {where}.", second["path"], second["line"])
    return links.drop("path", "line").sort(PAIR)


def shown(links: pl.DataFrame) -> pl.DataFrame:
    """For an account of what was skipped."""
    return links.select(pl.format("{}:{}", f"{side}_source", side).alias(side) for side in SIDES)


def components(entities: pl.DataFrame, links: pl.DataFrame) -> pl.Series:
    """For each entity, a number that it shares with all that the links connect it to."""
    keys = entities.select(entity_key(*ENTITY)).to_series()
    left, right = (indexes_of(own, keys) for own in links.select(map(end_key, SIDES)))
    return _connected(left, right, len(keys))


def _connected(left: pl.Series, right: pl.Series, count: int) -> pl.Series:
    edges = np.ones(len(left), bool), (left.to_numpy(), right.to_numpy())
    return pl.Series(connected_components(coo_array(edges, (count, count)), directed=False)[1])


def ends_of(links: pl.DataFrame) -> pl.DataFrame:
    """Each entity once, sorted."""
    ends = (links.select(source=f"{side}_source", id=side) for side in SIDES)
    return pl.concat(ends).unique().sort(ENTITY)


def _read(files: InputFiles, ids: SourceIds, noun: str) -> pl.DataFrame:
    """The files' linkable entities, with groups that are numbered across them."""
    parts, readings, groups = [], [], 0
    for file in files:
        mentions = read_mentions(file, ids, of_answers=noun == "answers")
        readings.append(f"{file.name}: " * (len(files) > 1) + mentions.reading)
        rows = _existing(mentions, ids, noun)
        group = pl.col("number").cast(pl.Int64) + groups
        answer, path = pl.col("verdict") == YES, pl.lit(str(mentions.path))
        parts.append(rows.select(*ENTITY, "entity", "line", group=group, answer=answer, path=path))
        groups += len(mentions.rows)
    if files[0].role:
        ids.said.readings[files[0].role] = "; ".join(readings[:20])
    return pl.concat(parts, how="vertical_relaxed")


def _existing(mentions: Mentions, ids: SourceIds, noun: str) -> pl.DataFrame:
    said, path = ids.said, mentions.path
    said.notices += mentions.notices
    rows = mentions.rows.filter(pl.col("verdict") != NEITHER)
    if noun == "answers" and rows.is_empty():
        said.notices.append("The answers file has no row marked yes or no.")
    elif noun != "answers" and (left_out := (len(mentions.rows) - len(rows)) // 2):
        said.notices.append(f"Left out pairs that their file does not mark as yes ({left_out:,}).")
    rows = ids.located(rows, path, from_review=noun == "answers")
    ids.check_mostly_known(rows, noun, path)
    is_elsewhere = ~pl.col("source").is_in(list(ids.sources)).fill_null(True)
    if len(elsewhere := rows.filter(is_elsewhere)):
        names = some(map(repr, elsewhere["source"].unique().sort()))
        said.notices.append(f"Skipped the {noun} of sources that this run lacks: {names}.")
    label = pl.concat_str(ENTITY, separator=":", ignore_nulls=True)
    for is_skipped, why in (
        (pl.col("linkable").is_null() & ~is_elsewhere, "that are not in their source"),
        (~pl.col("linkable"), "outside the classes to match"),
    ):
        skipped = rows.filter(is_skipped).select(left=label, right=None).unique()
        said.skip(skipped, f"entities of the {noun} {why}")
    rows = rows.filter("linkable")
    rows = rows.with_columns(number=indexes_of(rows["group"], rows["group"].unique()))
    if rows["entity"].is_unique().all():
        return rows
    rows = rows.unique(["entity", "number"], keep="first", maintain_order=True)
    if not mentions.are_pairs and len(twice := rows.filter(pl.col("entity").is_duplicated())):
        first, second, *_ = twice.join(twice.head(1), on=ENTITY, how="semi").to_dicts()
        raise InputError(
            f"{first['id']!r} stands in the cluster {second['group']!r}, but also in "
            f"{first['group']!r} on line {first['line']}. An entity has one cluster.",
            path,
            second["line"],
        )
    return rows


def _links(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.sort(ENTITY)
    is_least = pl.col("group").is_first_distinct()
    least = rows.filter(is_least).select("group", left_source="source", left="id")
    links = rows.remove(is_least).join(least, on="group")
    links = links.rename({"source": "right_source", "id": "right"})
    return without_clashes(links.select(*ANSWER, "path", "line").sort("path", "line"))
