"""The result of `align`, seen as clusters over two sources."""

import polars as pl

from ea_dgl.common.ids import indexes_of
from ea_dgl.common.settings import SIDES
from ea_dgl.results.explain.facts import Facts

_SHARED = pl.Schema({"source": pl.String, "own": pl.String, "shared": pl.String, "inverse": bool})


def linked_nodes(nodes: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """From `left` and `right` ids."""
    own = {side: nodes.filter(source=side) for side in SIDES}
    return pl.DataFrame(
        {side: own[side]["node"].gather(indexes_of(links[side], own[side]["id"])) for side in SIDES}
    )


def shared_names(facts: Facts, column: str) -> pl.DataFrame:
    """Each right attribute or relation under the name of the left one that it corresponds to.

    They are paired one to one, the best supported first. Namesakes need no pairing.
    """
    words = {side: facts.described(side) for side in SIDES}
    pairs = facts.beyond_chance().select(
        *(words[side]["property"].alias(side) for side in SIDES),
        inverse=words["left"]["inverse"].ne_missing(words["right"]["inverse"]),
    )
    left, right = (set(facts.property_ids(side)) for side in SIDES)
    rows, free_left, free_right = [], set(left), set(right)
    for one, other, inverse in pairs.iter_rows():
        if one in free_left and other in free_right:
            free_left.remove(one)
            free_right.remove(other)
            rows.append(("right", other, one, inverse))
    # These share a name with a left one that has another partner, so they mean something else.
    taken = (left - free_left) & free_right
    rows += [("right", own, f"{own} (right)", False) for own in sorted(taken)]
    return pl.DataFrame(rows, _SHARED, orient="row").rename({"own": column})
