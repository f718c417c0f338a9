"""A benchmark's output folder."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from ea_dgl import __version__
from ea_dgl.benchmark.cell import Outcome
from ea_dgl.benchmark.grid import Cell
from ea_dgl.benchmark.markdown import analyses_markdown, leaderboard_markdown
from ea_dgl.benchmark.plots import draw_studies
from ea_dgl.benchmark.results import Results
from ea_dgl.benchmark.sections import sections
from ea_dgl.benchmark.sweep import Sweep
from ea_dgl.common.digests import digest_folder
from ea_dgl.data_contracts.benchmarks import Analyses, Cells, Leaderboard, Overlap
from ea_dgl.formats.spreadsheet import write_csv
from ea_dgl.results.publish.folder import OutputFolder
from ea_dgl.results.publish.listing import Listing, listed_files

RECORD_FILE = "benchmark.json"


class _CellRecord(BaseModel):
    cell: Cell
    outcome: Outcome


class _Record(Listing):
    version: str
    sweep: Sweep
    cells: list[_CellRecord]


def write_results(results: Results, out: Path) -> None:
    """Replace an earlier benchmark's files in one step."""
    with TemporaryDirectory(prefix="ea-dgl-") as scratch:
        draft = Path(scratch)
        tables = [(Leaderboard, results.leaderboard), (Cells, results.cells)]
        if analysed := sections(results):
            tables += [(Analyses, results.analyses), (Overlap, results.overlap)]
            (draft / "analyses.md").write_text(analyses_markdown(analysed), "utf-8")
        for contract, table in tables:
            contract.write(table, draft)
            write_csv(table, contract.path(draft).with_suffix(".csv"))
        plots = draw_studies(results)
        for plot in [*plots, *(plot for section in analysed for plot in section.plots)]:
            (draft / plot.file_name).write_text(plot.svg, "utf-8")
        (draft / "leaderboard.md").write_text(leaderboard_markdown(results, plots), "utf-8")
        record = _Record(
            files=digest_folder(draft),
            version=__version__,
            sweep=results.sweep,
            cells=[_CellRecord(cell=cell, outcome=outcome) for cell, outcome in results.outcomes],
        )
        (draft / RECORD_FILE).write_text(record.model_dump_json(indent=1), "utf-8")
        with OutputFolder(out) as folder:
            earlier = listed_files(out / RECORD_FILE)
            folder.replace({name: draft / name for name in [*record.files, RECORD_FILE]}, earlier)
