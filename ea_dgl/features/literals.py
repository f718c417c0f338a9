"""Each entity's name and values, and how they are spelt. Empty unless both graphs have some."""

from pathlib import Path

import numpy as np

from ea_dgl.common.arrays import Arrays
from ea_dgl.features.facts import Facts
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.features.tokens import in_latin_letters

_CHARACTERS = 40


def build(left: Path, right: Path, settings: FeatureSettings) -> Arrays:
    """`facts` has rows of entity, attribute and literal, sorted and numbered as in `Facts`.
    `characters` has each literal's beginning in ASCII, between spaces and padded with zeros."""
    facts = Facts(left, right)
    if not facts.on_both_sides:
        return {}
    spelt = np.array((" " + in_latin_letters(facts.texts) + " ").to_list(), f"S{_CHARACTERS}")
    return {
        "facts": facts.table.select("entity", "attribute", "literal").to_numpy(),
        "characters": spelt.view(np.uint8).reshape(-1, _CHARACTERS),
        "attribute_count": np.array([facts.name_attribute + 1]),
    }
