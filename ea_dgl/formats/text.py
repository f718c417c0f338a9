"""A file's text, in blocks of whole lines."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.memory import require_memory
from ea_dgl.formats.content import MIB, SMALL, all_bytes, blocks_of, is_cut
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.streams import scratch

MAX_LINE = 4 * MIB
MAX_LINES = 4 * 10**9
_WIDE: tuple[str, ...] = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LEGACY = (
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1257))),
    *("gb18030", "big5", "euc_jp", "koi8-r", "mac_roman"),
)
_SAMPLE = 2000
"""Lines with other characters than ASCII, from which the encoding is guessed."""
_GROWTH = 15
"""A block takes up to this many times its size while it is cut into cells."""


class Block(NamedTuple):
    line: int
    """The number of its first."""
    text: str
    """Every line ends in a line feed."""


class Text:
    """`start` is what a preview reads of the file. There is at least one block."""

    def __init__(self, start: bytes, file: InputFile) -> None:
        self.start, self.file = start, file
        self.is_cut = is_cut(start, file)
        self._encoding = file.options.encoding
        is_wide = b"\0" in start[:4096] or start.startswith((b"\xff\xfe", b"\xfe\xff"))
        if is_wide and not self._encoding:
            self._encoding = _likeliest(start[:4096], _WIDE)

    @property
    def encoding(self) -> str:
        """Of the text that was read so far."""
        return self._encoding or "UTF-8"

    def whole(self, growth: int) -> str:
        """`growth` is how many times its size the caller will need in memory."""
        self.start = all_bytes(self.start, self.file, growth)
        return "".join(block.text for block in self.blocks(any_length=True))

    def blocks(self, any_length: bool = False) -> Iterator[Block]:
        """Unless lines may have `any_length`, one past the limit is refused."""
        line, rest = 1, ""
        for text, line_after, is_last in self._decoded():
            rest += text
            end = rest.rfind("\n") + 1
            if is_last and not (self.is_cut and 2 * end > len(rest)):
                rest += "\n" * (end < len(rest) or (line == 1 and not rest))
                end = len(rest)
            # A compression bomb, which may be one line, is left to its own check.
            if not any_length and (end or len(rest) > 2 * SMALL):
                _check_line_lengths(Block(line, rest), self.file.path)
            if end:
                yield Block(line, rest[:end])
                line, rest = line_after, rest[end:]
            require_memory(_GROWTH * len(rest))

    def _decoded(self) -> Iterator[tuple[str, int, bool]]:
        """Pieces with plain line feeds, the line that each ends on, and whether it is the last."""
        decoder, line, is_first = None, 1, True
        line_ends = io.IncrementalNewlineDecoder(None, translate=True)
        chunks = blocks_of(self.start, self.file)
        chunk: bytes | None = next(chunks, b"")
        while chunk is not None:
            require_memory(_GROWTH * min(len(chunk), scratch.BLOCK))
            following = next(chunks, None)
            is_last = following is None
            if not (self._encoding or chunk.isascii()):
                self._encoding = self._guessed(chunk)
            if self._encoding and not decoder:
                decoder = codecs.getincrementaldecoder(self._encoding)()
            try:
                ends = is_last and not self.is_cut
                text = decoder.decode(chunk, ends) if decoder else chunk.decode()
            except UnicodeDecodeError as error:
                raise self._fault("", line + error.object.count(b"\n", 0, error.start)) from None
            except UnicodeError as error:
                raise self._fault(f" ({error})") from None
            text = line_ends.decode(text.removeprefix("\ufeff" * is_first), is_last)
            if (at := text.find("\0")) >= 0:
                raise self._fault(": it holds a null byte", line + text.count("\n", 0, at))
            if (line := line + text.count("\n")) > MAX_LINES:
                raise self.file.fault(f"has more than the limit of {MAX_LINES:,} lines.")
            yield text, line, is_last
            chunk, is_first = following, False

    def _fault(self, detail: str, line: int | None = None) -> InputError:
        advice = f"Save it as UTF-8, or give {self.file.option('encoding=NAME')}."
        return self.file.fault(f"not {self.encoding} text{detail}. {advice}", line)

    def _guessed(self, chunk: bytes) -> str:
        """Text with any UTF-8 in it is UTF-8, so that one broken byte does not garble the rest."""
        text = _as_utf8(chunk)
        # Up to three bytes at its end were not decoded, and prove nothing.
        if "\ufffd" not in text and len(text) < len(chunk) - 3:
            return "UTF-8"
        sample = b"".join(islice(_foreign_lines(blocks_of(self.start, self.file)), _SAMPLE))
        text = _as_utf8(sample if self.is_cut else sample + b"\n")
        if len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd"):
            return "UTF-8"
        return _likeliest(sample, _LEGACY)


def _as_utf8(content: bytes) -> str:
    """It may end within a character."""
    return codecs.getincrementaldecoder("utf-8")("replace").decode(content)


def _foreign_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    lines = chain.from_iterable(own.splitlines(True) for own in chunks if not own.isascii())
    return (line for line in lines if not line.isascii())


def _likeliest(sample: bytes, choices: tuple[str, ...]) -> str:
    import chardet

    # A few accents fit several code pages, and the Western one is by far the commonest.
    best = max(
        chardet.detect_all(sample, ignore_threshold=True, include_encodings=choices),
        key=lambda guess: guess["confidence"] * (1.5 if "1252" in str(guess["encoding"]) else 1),
    )
    return best["encoding"] or "UTF-8"


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _check_line_lengths(block: Block, path: Path) -> None:
    start, text = 0, block.text
    while len(text) - start > MAX_LINE:
        end = text.rfind("\n", start, start + MAX_LINE + 1)
        if end < 0:
            problem = f"the line is longer than the limit of {MAX_LINE:,} characters."
            raise InputError(problem, path, block.line - 1 + line_at(text, start))
        start = end + 1


def numbered_lines(block: Block) -> pl.DataFrame:
    """`line` and `text`."""
    # After an empty line, so that Polars never takes the first letters for a packed file's.
    lines = pl.read_lines(b"\n" + block.text.encode(), name="text")
    return lines[1:].with_row_index("line", block.line)
