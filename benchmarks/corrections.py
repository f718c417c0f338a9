"""What answers gain, what wrong seeds cost, and how steady the links are.

    python benchmarks/corrections.py DATA [TASK ...]

The gold links stand in for the person who answers. Only pairs that the gold can judge are asked
about. F1 is over all the gold links, and counts a yes as a link found.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from tasks import TASKS, make_task

import ea_dgl
from ea_dgl.datasets.synthetic.pair import GeneratedPair
from ea_dgl.evaluation.metrics import judge, matching_metrics

PAIR = ["left", "right"]


def answered(pairs: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
    answer = pl.when("correct").then(pl.lit("yes")).otherwise(pl.lit("no"))
    return judge(pairs.select(PAIR), gold).select(*PAIR, answer=answer)


def with_other_triples(triples: pl.DataFrame, share: float) -> pl.DataFrame:
    """Half of the changed triples are gone, and half have another tail."""
    half = round(len(triples) * share / 2)
    moved = triples.head(half).with_columns(tail=triples["tail"].tail(half))
    return pl.concat([moved, triples.slice(2 * half)])


def flipped(before: ea_dgl.Result, after: ea_dgl.Result) -> str:
    sure = before.matches.filter(pl.col("score") > 0.9)
    lost = sure.join(after.matches, on=PAIR, how="anti")
    return f"{len(lost) / len(sure):.2%} of the links above 0.9 flip"


def experiments(pair: GeneratedPair, scratch: Path) -> dict[str, str]:
    def run(**changes: object) -> ea_dgl.Result:
        options = pair.tables() | {"seeds": pair.seeds if len(pair.seeds) else None}
        for name in ("left_attributes", "right_attributes"):
            options[name] = options[name] if len(options[name]) else None
        # Else the answers of one experiment would bind the next.
        shutil.rmtree(scratch / "out", ignore_errors=True)
        return ea_dgl.align(**options | changes, cache=scratch, out=scratch / "out", progress=False)

    base = run()
    review = pl.read_csv(scratch / "out" / "review.csv").filter(reason="uncertain")
    chosen = answered(review, pair.gold)
    best = base.candidates.unique("left", keep="first", maintain_order=True)
    random = answered(best, pair.gold).sample(len(chosen), seed=0)
    found = {}
    for title, answers in (("from review.csv", chosen), ("on random best pairs", random)):
        result = run(answers=answers)
        said_yes = answers.filter(answer="yes").select(PAIR)
        links = pl.concat([result.matches.select(PAIR), said_yes])
        before, after = (matching_metrics(each, pair.gold)["f1"] for each in (base.matches, links))
        found[f"{len(answers)} answers {title}"] = f"F1 {before:.3f} to {after:.3f}"

    if wrong := len(pair.seeds) // 20:
        # The worst kind: each takes the partner of an entity under test.
        stolen = pair.gold.drop_nulls()["right"].head(wrong)
        seeds = pair.seeds.with_columns(pair.seeds["right"].clone().scatter(range(wrong), stolen))
        result = run(seeds=seeds, gold=None)
        suspects = pl.read_parquet(scratch / "out" / "suspect_seeds.parquet")
        caught = len(suspects.join(seeds.head(wrong), on=PAIR))
        before, after = (hits(each, pair.gold.drop_nulls()) for each in (base, result))
        found["5% of the seeds wrong"] = (
            f"Hits@1 {before:.3f} to {after:.3f}; {caught} of {wrong} pointed out, "
            f"and {len(suspects) - caught} others"
        )
    changed = {side: with_other_triples(pair.tables()[side], 0.01) for side in PAIR}
    found["1% of the triples changed"] = flipped(base, run(**changed))
    found["Another random seed"] = flipped(base, run(settings={"seed": 1}))
    return found


def hits(result: ea_dgl.Result, gold: pl.DataFrame) -> float:
    best = result.candidates.filter(rank=1).with_columns(share=1 / pl.len().over("left"))
    return best.join(gold, on=PAIR)["share"].sum() / len(gold)


def main(data: str, *names: str) -> None:
    print("| Task | Change | Effect |\n|---|---|---|")
    for name in names or ["en-fr", "unmatched-no-seeds"]:
        with TemporaryDirectory() as scratch:
            found = experiments(make_task(Path(data), TASKS[name]), Path(scratch))
        for change, effect in found.items():
            print(f"| {name} | {change} | {effect} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
