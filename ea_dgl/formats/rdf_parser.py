"""pyoxigraph's parsers, as a stream: RDF in any syntax goes in, and lines of N-Quads come out."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from itertools import islice
from pathlib import Path

import polars as pl
import pyoxigraph
from pyoxigraph import RdfFormat

from ea_dgl.common.errors import InputError
from ea_dgl.common.memory import LackOfMemoryError
from ea_dgl.formats.content import MAX_BYTES, MAX_EXPANSION, SMALL
from ea_dgl.formats.streams import scratch
from ea_dgl.formats.text import Block, numbered_lines

BASE = "http://relative.invalid/"
"""Stands in while parsing, so that a relative IRI does not depend on where the file lies."""
_STEP = 200
"""Statements between two looks at the size of the output."""


class _Input:
    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._block = iter(blocks), BytesIO()
        self.size = 0

    def read(self, size: int) -> bytes:
        while not (piece := self._block.read(size)):
            if (block := next(self._blocks, None)) is None:
                break
            self._block = BytesIO(block)
            self.size += len(block)
        return piece


class _Output(bytearray):
    """A long prefix, used often, expands as an XML entity does."""

    def __init__(self, source: _Input) -> None:
        self._source, self.size = source, 0

    def write(self, chunk: bytes) -> int:
        if self.size > min(MAX_BYTES, max(SMALL, MAX_EXPANSION * self._source.size)):
            raise OverflowError
        self.size += len(chunk)
        self.extend(chunk)
        return len(chunk)

    def flush(self) -> None: ...


def parsed(
    blocks: Iterable[bytes], syntax: RdfFormat, path: Path, lenient: bool, cut: bool = False
) -> Iterator[pl.Series]:
    source = _Input(blocks)
    output = _Output(source)
    quads: Iterator[pyoxigraph.Quad]
    quads = pyoxigraph.parse(source, syntax, base_iri=BASE, lenient=lenient)  # type: ignore[arg-type]
    quads = _until_a_fault(quads) if cut else quads
    has_more = True
    while has_more:
        before = output.size
        try:
            pyoxigraph.serialize(islice(quads, _STEP), output, RdfFormat.N_QUADS)  # type: ignore[arg-type]
        except LackOfMemoryError:
            raise
        except (OverflowError, MemoryError):
            raise InputError("its terms, spelled out, are longer than the limit.", path) from None
        has_more = output.size > before
        if len(output) >= (scratch.BLOCK if has_more else 1):
            yield numbered_lines(Block(1, output.decode().replace(f"<{BASE}", "<")))["text"]
            output.clear()


def _until_a_fault(quads: Iterator[pyoxigraph.Quad]) -> Iterator[pyoxigraph.Quad]:
    """A preview may end within a statement."""
    yield from islice(quads, 1)
    with suppress(SyntaxError):
        yield from quads
