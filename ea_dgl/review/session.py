"""What the user does in the page: answering, undoing, and applying the answers."""

import traceback
from dataclasses import dataclass
from pathlib import Path
from threading import Lock, Thread

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.history import output_folder_of
from ea_dgl.pipeline.record import RECORD_FILE, ResolveRecord, read_record
from ea_dgl.results.answers import answers_csv
from ea_dgl.results.publish.folder import OutputFolder
from ea_dgl.review.clusters import ShownClusters
from ea_dgl.review.links import ShownLinks
from ea_dgl.review.result import Json, ShownResult


@dataclass(frozen=True)
class _Edit:
    ids: Json
    pair: pl.DataFrame
    displaced: pl.DataFrame
    """The pair's earlier answer, and those that the new one contradicts."""


class Session:
    """The answers live in the output folder alone, so closing the page loses nothing."""

    def __init__(self, out: Path) -> None:
        self.out = out.resolve()
        if (parent := output_folder_of(self.out)) != self.out:
            raise InputError(
                f"an earlier result. Review {parent}, or first go back with `ea-dgl restore`.", out
            )
        self.progress: Json = {"running": False}
        self._edits: list[_Edit] = []
        self._lock, self._reading = Lock(), Lock()
        self._version = self._current_version()
        self._result = _shown(self.out)

    @property
    def result(self) -> ShownResult:
        """Whichever stands in the folder now: another run may have published."""
        with self._reading:
            if (version := self._current_version()) != self._version:
                shown = _shown(self.out)
                if type(shown) is not type(self._result):
                    self._edits.clear()
                self._result, self._version = shown, version
            return self._result

    def answers(self) -> Json:
        """The answers that fit the graphs, and on how many pairs the result lags behind them."""
        result = self.result
        saved, columns = result.saved_answers(), ["answer", *result.pair]
        shown = result.review_rows.drop_nulls("answer")
        applied = set(shown.select(pl.col("answer") == "yes", *result.pair).rows())
        displaced = {row for edit in self._edits for row in edit.displaced[columns].rows()}
        usable = saved.filter(result.fit(saved))[columns]
        added, withdrawn = set(usable.rows()) - applied, (applied & displaced) - set(usable.rows())
        pending = {tuple(pair) for _, *pair in added | withdrawn}
        return {"answers": result.labelled(usable), "pending": len(pending)}

    def answer(self, left: str, right: str, answer: bool | None) -> None:
        """None withdraws the pair's answer."""
        pair = self.result.answer_row(left, right, answer)
        with self._lock:
            displaced = self._save(pair, pair.drop_nulls("answer"))
            self._edits.append(_Edit({"left": left, "right": right}, pair, displaced))

    def undo(self) -> Json | None:
        """Takes back the last answer, and gives its pair."""
        with self._lock:
            if not self._edits:
                return None
            self._save(self._edits[-1].pair, self._edits[-1].displaced)
            return self._edits.pop().ids

    def apply(self) -> None:
        """Starts the run again with the answers, on the inputs that it had."""
        with self._lock:
            if not self.progress["running"]:
                self.progress = {"running": True, "stage": "ingest", "share": 0}
                Thread(target=self._run_again, daemon=True).start()

    def _run_again(self) -> None:
        from ea_dgl.pipeline.rerun import rerun_job
        from ea_dgl.pipeline.run import run_in_process

        def watch(stage: str, done: int, total: int) -> None:
            self.progress = {"running": True, "stage": stage, "share": done / max(total, 1)}

        try:
            before = self.result.record.changes
            job = rerun_job(self.out, "split", {}).model_copy(update={"rerun": None})
            record = run_in_process(job, watch)
            changes = self.result.changes() if record.changes != before else None
            notices = [
                notice for notice in record.notices if notice not in self.result.record.notices
            ]
            self.progress = {"running": False, "changes": changes, "notices": notices}
        except Exception as error:
            if not isinstance(error, InputError | OSError):
                traceback.print_exc()
            self.progress = {"running": False, "error": str(error) or repr(error)}

    def _save(self, pair: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
        """Puts `answers` in place of the pair's, and gives those that had to go."""
        result = self.result
        name, columns = Path(result.record.saved_answers), result.pair
        with OutputFolder(self.out) as folder:
            before = result.saved_answers()
            after = result.updated(before.join(pair, on=columns, how="anti"), answers)
            if len(after):
                folder.put(name, answers_csv(after))
            else:
                (self.out / name).unlink(missing_ok=True)
        return before.join(after.join(pair, on=columns, how="anti"), on=columns, how="anti")

    def _current_version(self) -> bytes | None:
        path = self.out / RECORD_FILE
        return path.read_bytes() if path.is_file() else None


def _shown(out: Path) -> ShownResult:
    record = read_record(out)
    if isinstance(record, ResolveRecord):
        return ShownClusters(record, out)
    return ShownLinks(record, out)
