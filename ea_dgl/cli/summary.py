"""What the command line says of a finished run."""

import shlex
from pathlib import Path

from ea_dgl.cli.printing import printable
from ea_dgl.common.settings import SIDES
from ea_dgl.pipeline.output import ALL_LINKS, CLUSTERS
from ea_dgl.pipeline.record import BaseRecord, ClusterComparison, ResolveRecord

_TITLES = {
    ALL_LINKS: "All links",
    "matches.csv": "New links",
    CLUSTERS: "Clusters",
    "records.csv": "Records",
    "report.html": "Report",
}


def closing_summary(record: BaseRecord) -> str:
    lines = list(map(printable, record.readings))
    lines += [f"Note: {printable(notice)}" for notice in record.notices]
    lines += _of_clusters(record) if isinstance(record, ResolveRecord) else _of_links(record)
    ran = {name: stage for name, stage in record.stages.items() if stage.artifacts}
    cached = [name for name, stage in ran.items() if stage.cached]
    reused = "every stage" if len(cached) == len(ran) else ", ".join(cached) or "nothing"
    lines.append(f"Took {record.seconds:.1f} s; from the cache: {reused}.")
    return "\n".join(lines + output_lines(record))


def _of_links(record: BaseRecord) -> list[str]:
    said, lines = record.summaries, []
    sizes = " and ".join(f"{said[side]['entities']:,}" for side in SIDES)
    confirmed = said["training"]["confirmed"]
    seeds = said["training"]["links"] + said["validation"]["links"] - confirmed
    lines.append(
        f"{said['alignment']['matches']:,} new links between {sizes} entities, "
        f"from {seeds:,} seeds ({record.plan.model}, {record.plan.decoder} decoder)."
    )
    lines += _answers_used(record, confirmed)
    if metrics := said.get("metrics"):
        for protocol in ("all_candidates", "test_candidates"):
            ranks = metrics[protocol]
            lines.append(
                f"{protocol:<16} Hits@1 {ranks['hits@1']:.3f}  Hits@10 {ranks['hits@10']:.3f}  "
                f"MRR {ranks['mrr']:.3f}"
            )
        found = metrics["matches"]
        lines.append(
            f"{'matches':<16} precision {found['precision']:.3f} ({found['judged']:,} of "
            f"{found['links']:,} links judged)  recall {found['recall']:.3f}  F1 {found['f1']:.3f}"
        )
        if found["judged"] < found["links"]:
            lines.append(
                "If the gold holds every true link, --set complete_gold=true counts the unjudged "
                "links as wrong."
            )
    elif advice := said["report"].get("advice"):
        lines.append(advice)
    return lines


def _of_clusters(record: ResolveRecord) -> list[str]:
    said, lines = record.summaries, []
    clusters, sources = said["clusters"], len(record.job.sources)
    lines.append(
        f"{clusters['entities']:,} entities of {sources:,} source{'s' * (sources > 1)} are in "
        f"{clusters['clusters']:,} clusters. Clusters of two or more: {clusters['joined']:,}. "
        f"The largest has {clusters['largest']:,}."
    )
    copies = {name: own["copies"] for name, own in said["linkage"]["duplicates"].items()}
    found = ", ".join(f"{printable(name)} {count:,}" for name, count in copies.items() if count)
    lines.append(f"Duplicates within a source: {found or 'none'}.")
    lines += _answers_used(record, said["known"]["confirmed"])
    if metrics := said.get("metrics"):
        for unit in filter(metrics.__contains__, ("pairs", "new_pairs", "clusters")):
            own = metrics[unit]
            lines.append(
                f"{unit:<10} precision {own['precision']:.3f}  recall {own['recall']:.3f}  "
                f"F1 {own['f1']:.3f}"
            )
        lines.append(f"Calibration error {metrics['calibration_error']:.3f}.")
        if metrics["entities"] < clusters["entities"]:
            lines.append(
                f"Only the {metrics['entities']:,} entities that the gold lists were judged. If no "
                "other has a partner, --set complete_gold=true judges all."
            )
    return lines


def _answers_used(record: BaseRecord, confirmed: int) -> list[str]:
    answers = record.summaries.get("answers", {}).get("answers")
    if not (answers and record.folder):
        return []
    return [
        f"Answers used: {answers:,} ({confirmed:,} yes, {answers - confirmed:,} no). To "
        f"withdraw one, delete its row in {_shown(record.folder / record.saved_answers)}."
    ]


def output_lines(record: BaseRecord) -> list[str]:
    if record.folder is None:
        return []
    out = _shown(record.folder)
    files = [f"{title}: {out / name}" for name, title in _TITLES.items() if name in record.files]
    lines = ["  ".join(files), f"To answer doubtful pairs: ea-dgl review {shlex.quote(str(out))}"]
    if changes := record.changes:
        counts = f"{changes.appeared:,} appeared, {changes.vanished:,} vanished"
        if isinstance(changes, ClusterComparison):
            counts += f". Clusters: {changes.merged:,} merged, {changes.split:,} split"
        lines.append(
            f"Links since the result before: {counts}. {record.way_back(Path.cwd()) or ''}"
        )
    return lines


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
