"""CPU time of all that `resolve` does around the matching, on one large generated table.

    python benchmarks/resolve_job.py [ROWS]

The true clusters stand in for the matching, which benchmarks/resolve.py measures.
"""

import sys
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from ea_dgl.cache.artifact import Artifact, Manifest, Workspace
from ea_dgl.data_contracts.linkage import Members, ScoredLinks
from ea_dgl.evaluation.settings import EvaluateSettings
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.results.publish.cluster_changes import Clustered, write_cluster_changes
from ea_dgl.stages.clusters.evaluate import evaluate
from ea_dgl.stages.clusters.ids import number_clusters
from ea_dgl.stages.clusters.review import write_review
from ea_dgl.stages.ingest.stage import ingest
from ea_dgl.stages.split.clusters import gold_clusters, known_pairs

VARIETY = {"name": 200_000, "street": 500_000, "town": 3000, "phone": 10**9, "born": 30_000}


def people(rows):
    """A fifth of the rows are copies."""
    row = pl.int_range(rows)
    table = pl.select(id=pl.format("r{}", row), group=row * 4 // 5)
    return table.with_columns(
        pl.format(f"{name} {{}}", pl.col("group").hash(seed) % variety).alias(name)
        for seed, (name, variety) in enumerate(VARIETY.items())
    )


def write_matching(work, table):
    members = table.select("id", "group", source=pl.lit("people"), score=0.9)
    Members.write(members, work.folder)
    links = members.filter(pl.col("group").is_duplicated()).select(
        left_source="source",
        left=pl.col("id").first().over("group"),
        right_source="source",
        right="id",
        step="source",
        direct="score",
        probability="score",
    )
    ScoredLinks.write(links.filter(pl.col("left") != pl.col("right")), work.folder)


def main(rows, scratch):
    numbers = count()

    def stage(label, function, **arguments):
        folder = scratch / str(next(numbers))
        folder.mkdir()
        start = time.process_time()
        summary = function(Workspace(folder, folder), **arguments) or {}
        if label:
            print(f"{time.process_time() - start:6.1f} s  {label}", flush=True)
        manifest = Manifest(stage="", key="", files={"": folder.name}, summary=summary, seconds=0)
        return Artifact(folder, manifest)

    def matched(table, label=None):
        table.drop("group").write_parquet(path := scratch / "people.parquet")
        files = GraphFiles(triples=path)
        source = stage(label, ingest, side="people", files=files, settings=IngestSettings())
        return {"sources": {"people": source}, "linkage": stage(None, write_matching, table=table)}

    table = people(rows)
    first = matched(table, "ingest, for comparison")
    sources = first["sources"]
    known = stage("no seeds", known_pairs, sources=sources, seeds=(), answers=())
    clusters = stage("first ids", number_clusters, **first, basis="", first_id=1)
    stage("review.csv", write_review, **first, known=known)
    truth = table.select(source=pl.lit("people"), id="id", cluster="group")
    truth.write_csv(path := scratch / "gold.csv")
    gold = stage("reading the gold", gold_clusters, sources=sources, files=(InputFile(path=path),))
    judged = {"known": known, "clusters": clusters, "gold": gold}
    stage("metrics", evaluate, **judged, judging=EvaluateSettings())

    is_edited = pl.int_range(pl.len()) % 100 == 0
    nights = {
        "1% of the rows edited": {"street": pl.when(is_edited).then("town").otherwise("street")},
        "all rows edited and renumbered": {"id": pl.col("id").reverse(), "seen": pl.lit("today")},
    }
    for label, edits in nights.items():
        night = matched(table.with_columns(**edits))
        earlier = {"earlier": clusters, "earlier_sources": sources, "first_id": rows + 1}
        later = stage(f"ids, {label}", number_clusters, **night, **earlier, basis="")
        both = Clustered(clusters.folder, sources), Clustered(later.folder, night["sources"])
        stage(
            "  and the changes",
            lambda work, b=both: write_cluster_changes(*b, known, work.folder, True),
        )
        print(f"{'':10}  new ids: {max(later.summary['next_id'] - rows - 1, 0):,}")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000, Path(name))
