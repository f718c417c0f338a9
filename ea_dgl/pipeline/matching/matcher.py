"""What matching against a result of `align` and of `resolve` have in common."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import polars as pl

from ea_dgl.cache.layout import remove
from ea_dgl.common.code_version import code_version
from ea_dgl.common.digests import digest_json
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import pick
from ea_dgl.data_contracts import Contract
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.pipeline.frames import Input
from ea_dgl.pipeline.kept import KEPT
from ea_dgl.pipeline.matching.by_values import ValueMatcher, left_out_notice
from ea_dgl.pipeline.matching.index import MatchIndex
from ea_dgl.pipeline.matching.rows import NewEntities, read_new
from ea_dgl.pipeline.record import BaseRecord

_INDEX = "index-"


@dataclass(frozen=True)
class Matched:
    table: pl.DataFrame
    outcome: str
    """In a sentence or two."""
    notices: tuple[str, ...] = ()

    def with_warnings(self) -> pl.DataFrame:
        """For callers in Python, who would not see the notices."""
        for notice in self.notices:
            warnings.warn(notice, stacklevel=3)
        return self.table


class Matcher[Record: BaseRecord](ABC):
    """Matches new entities, again and again, against one result."""

    contract: ClassVar[type[Contract]]
    """Of the table that it gives."""

    def __init__(
        self,
        record: Record,
        build_index: Callable[[Record], MatchIndex],
        on_indexing: Callable[[], None] | None,
    ) -> None:
        self._record = record
        self._settings = pick(PairGraphSettings, record.plan.model_settings)
        self._index = _kept_index(record, build_index, on_indexing)
        self.habits = self._index.habits
        self._values = ValueMatcher(self._index, self._settings) if self._index.arrays else None

    def match(
        self,
        given: Input,
        attributes: Input | None,
        read: Mapping[str, Any] | None,
        threshold: float | None,
    ) -> Matched:
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"The threshold is a probability from 0 to 1, not {threshold}.")
        new, said = read_new(given, attributes, read or {}, self.habits), list[str]()
        if not new:
            return Matched(self.contract.create_empty(), "There are no new entities.")
        if new.unknown:
            if self._values and len(new.ids):
                new, said = self._values.with_known_attributes(new)
            else:
                said = left_out_notice(new, [*new.unknown], [*self.habits.attributes])
            new = replace(new, values=new.values.filter(pl.col("attribute") >= 0))
        matched = self._match(new, threshold)
        return replace(matched, notices=(*new.notices, *said, *matched.notices))

    @abstractmethod
    def _match(self, new: NewEntities, threshold: float | None) -> Matched: ...


def _kept_index[Record: BaseRecord](
    record: Record, build: Callable[[Record], MatchIndex], on_indexing: Callable[[], None] | None
) -> MatchIndex:
    """It lies among the result's artifacts, and so goes when a run replaces the result."""
    keys = {name: key for stage in record.stages.values() for name, key in stage.artifacts.items()}
    kept = record.folder and record.folder / KEPT
    name = _INDEX + digest_json([keys, code_version(build.__module__)])[:32]
    if kept and (index := MatchIndex.open(kept / name)):
        return index
    if on_indexing:
        on_indexing()
    index = build(record)
    # A folder that cannot be written to is indexed anew each time.
    if kept:
        with suppress(OSError):
            for other in kept.glob(f"{_INDEX}*"):
                remove(other)
            index.save(kept / name, like=kept / keys[record.review_artifact])
    return index
