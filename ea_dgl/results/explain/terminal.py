"""An explanation for the terminal. Users' text goes in as `Text`, so it is never read as markup."""

from collections.abc import Iterator
from io import StringIO

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from ea_dgl.results.explain.explanation import Explanation
from ea_dgl.results.wording import score_text

DEFAULT_LIMIT = 10


def render(explanation: Explanation, limit: int = DEFAULT_LIMIT) -> RenderableType:
    """With at most `limit` rows for, and as many against."""
    return Group(*_parts(explanation, limit))


def as_text(explanation: Explanation) -> str:
    text = StringIO()
    Console(file=text, width=100, color_system=None, force_jupyter=False).print(render(explanation))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _parts(explanation: Explanation, limit: int) -> Iterator[RenderableType]:
    for title, entity in (("Left ", explanation.left), ("Right", explanation.right)):
        if entity:
            yield Text.assemble((f"{title}  ", "dim"), (str(entity), "bold"))
    yield Text(explanation.reason, style="green" if explanation.linked else "yellow")
    if not (explanation.left and explanation.right):
        return
    yield Text()
    yield _evidence(explanation, limit)
    yield Text()
    rivals = {"left": explanation.left_runner_up, "right": explanation.right_runner_up}
    for side, rival in rivals.items():
        said = "none"
        if rival:
            said = f"{rival.entity}, score {score_text(rival.score)}" + ", linked" * rival.linked
        yield Text.assemble((f"Runner-up for the {side} entity: ", "dim"), said)


def _evidence(explanation: Explanation, limit: int) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("Weight", justify="right", no_wrap=True)
    table.add_column("Evidence", no_wrap=True)
    table.add_column("Left", overflow="fold")
    table.add_column("Right", overflow="fold")
    for title, supporting, colour in (("for", True, "green"), ("against", False, "red")):
        lines, more = explanation.lines(supporting=supporting, limit=limit)
        for line in lines:
            facts = (Text(" ".join(fact or "-")) for fact in (line.left, line.right))
            table.add_row(Text(f"{line.weight:+.1f}", style=colour), Text(line.finding), *facts)
        if more or not lines:
            rest = f"{more:,} more" if more else "nothing"
            table.add_row("", Text(f"{rest} {title}", style="dim"))
    return table
