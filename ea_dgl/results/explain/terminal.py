"""The parts of an explanation, drawn for the terminal.

Users' text goes in as `Text`, so it is never read as markup.
"""

from io import StringIO

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from ea_dgl.results.explain.parts import Entity, Line, Member, Rival
from ea_dgl.results.wording import score_text, visible


def as_text(drawn: RenderableType) -> str:
    text = StringIO()
    Console(file=text, width=100, color_system=None, force_jupyter=False).print(drawn)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def heading(
    left: Entity | Member | None, right: Entity | Member | None, reason: str, linked: bool
) -> Group:
    names = [
        Text.assemble((f"{title}  ", "dim"), (str(entity), "bold"))
        for title, entity in (("Left ", left), ("Right", right))
        if entity
    ]
    return Group(*names, Text(reason, style="green" if linked else "yellow"))


def total(weight: float, adds_up: bool) -> Text:
    if adds_up:
        return Text.assemble(
            (f"{weight:+6.1f}", "bold"), ("  in all: the log-odds of a link", "dim")
        )
    return Text("These weights were worked out afterwards, and do not add up to the score.", "dim")


def runners_up(left: Rival | None, right: Rival | None) -> Group:
    lines = []
    for side, rival in (("left", left), ("right", right)):
        said = "none"
        if rival:
            said = f"{rival.entity}, score {score_text(rival.score)}" + ", linked" * rival.linked
        lines.append(Text.assemble((f"Runner-up for the {side} entity: ", "dim"), said))
    return Group(*lines)


def evidence_table(supporting: tuple[list[Line], int], against: tuple[list[Line], int]) -> Table:
    """Each argument holds the lines to show, and how many more there are."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("Weight", justify="right", no_wrap=True)
    table.add_column("Evidence", no_wrap=True)
    table.add_column("Left", overflow="fold")
    table.add_column("Right", overflow="fold")
    for title, (lines, more), colour in (("for", supporting, "green"), ("against", against, "red")):
        for line in lines:
            facts = (Text(visible(" ".join(fact or "-"), 200)) for fact in (line.left, line.right))
            table.add_row(Text(line.signed_weight, style=colour), Text(line.finding), *facts)
        if more or not lines:
            rest = f"{more:,} more" if more else "nothing"
            table.add_row("", Text(f"{rest} {title}", style="dim"))
    return table
