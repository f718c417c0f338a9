"""What the command line says of a finished run."""

import shlex
from pathlib import Path

from ea_dgl.cli.printing import printable
from ea_dgl.common.settings import SIDES
from ea_dgl.pipeline.answers import SAVED_ANSWERS
from ea_dgl.pipeline.output import ALL_LINKS
from ea_dgl.pipeline.record import RunRecord


def closing_summary(record: RunRecord) -> str:
    said = record.summaries
    lines = list(map(printable, record.readings))
    lines += [f"Note: {printable(notice)}" for notice in record.notices]
    sizes = " and ".join(f"{said[side]['entities']:,}" for side in SIDES)
    confirmed = said["training"]["confirmed"]
    seeds = said["training"]["links"] + said["validation"]["links"] - confirmed
    lines.append(
        f"{said['alignment']['matches']:,} new links between {sizes} entities, "
        f"from {seeds:,} seeds ({record.plan.model}, {record.plan.decoder} decoder)."
    )
    if (answers := said.get("answers", {}).get("answers")) and record.folder:
        lines.append(
            f"Answers used: {answers:,} ({confirmed:,} yes, {answers - confirmed:,} no). To "
            f"withdraw one, delete its row in {_shown(record.folder / SAVED_ANSWERS)}."
        )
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
    ran = {name: stage for name, stage in record.stages.items() if stage.artifacts}
    cached = [name for name, stage in ran.items() if stage.cached]
    reused = "every stage" if len(cached) == len(ran) else ", ".join(cached) or "nothing"
    lines.append(f"Took {record.seconds:.1f} s; from the cache: {reused}.")
    return "\n".join(lines + output_lines(record))


def output_lines(record: RunRecord) -> list[str]:
    if record.folder is None:
        return []
    out = _shown(record.folder)
    titles = {ALL_LINKS: "All links", "matches.csv": "New links", "report.html": "Report"}
    files = [f"{title}: {out / name}" for name, title in titles.items() if name in record.files]
    lines = ["  ".join(files), f"To answer doubtful pairs: ea-dgl review {shlex.quote(str(out))}"]
    if changes := record.changes:
        counts = f"{changes.appeared:,} appeared, {changes.vanished:,} vanished"
        lines.append(
            f"Links since the result before: {counts}. {record.way_back(Path.cwd()) or ''}"
        )
    return lines


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
