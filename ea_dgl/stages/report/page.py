"""Fills a report's template. Users' text is escaped wherever it stands."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ea_dgl.results import wording

REPORT_FILE = "report.html"


def write_page(folder: Path, template: str, **content: object) -> None:
    text = _environment().get_template(template).render(content)
    (folder / REPORT_FILE).write_bytes(text.encode())


@cache
def _environment() -> Environment:
    """It keeps the compiled templates for the next report."""
    environment = Environment(
        loader=PackageLoader("ea_dgl.stages.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,.0f}".format,
        "percent": percent,
        "score": wording.score_text,
        "counted": wording.counted,
        "short_id": wording.short_id,
        "visible": wording.visible,
        "fact_parts": wording.fact_parts,
    }
    return environment


def percent(share: float) -> str:
    """Never rounds to all or nothing what is not."""
    return f"{min(max(share, 0.001), 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"
