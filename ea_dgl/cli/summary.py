"""What the command line says of a finished run."""

from pathlib import Path

from ea_dgl.cli.printing import printable
from ea_dgl.common.settings import SIDES
from ea_dgl.pipeline.record import RunRecord


def closing_summary(record: RunRecord) -> str:
    said = record.summaries
    lines = [f"Note: {printable(notice)}" for notice in record.notices]
    sizes = " and ".join(f"{said[side]['entities']:,}" for side in SIDES)
    seeds = said["training"]["links"] + said["validation"]["links"]
    lines.append(
        f"{said['alignment']['matches']:,} new links between {sizes} entities, "
        f"from {seeds:,} seeds ({record.plan.model}, {record.plan.decoder} decoder)."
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
            f"{'matches':<16} precision {found['precision']:.3f}  recall {found['recall']:.3f}  "
            f"F1 {found['f1']:.3f}"
        )
    ran = {name: stage for name, stage in record.stages.items() if stage.artifacts}
    cached = [name for name, stage in ran.items() if stage.cached]
    reused = "every stage" if len(cached) == len(ran) else ", ".join(cached) or "nothing"
    lines.append(f"Took {record.seconds:.1f} s; from the cache: {reused}.")
    if out := record.job.out:
        shown = out.relative_to(Path.cwd()) if out.is_relative_to(Path.cwd()) else out
        lines.append(f"Links: {shown / 'matches.csv'}  Report: {shown / 'report.html'}")
    return "\n".join(lines)
