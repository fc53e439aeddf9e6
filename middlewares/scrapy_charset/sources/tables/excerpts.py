"""Cut a file's text between rows, into excerpts that can be mended each by itself."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from operator import attrgetter
from typing import TypeVar

from scrapy_charset.sources.source import LARGEST_DOCUMENT, TOO_LARGE, SourceError
from scrapy_charset.sources.tables.blocks import TextBlocks
from scrapy_charset.sources.tables.recoded import Piece

_LINE_END = re.compile(r"\r\n?|\n")
_LONE_CR = re.compile(r"\r(?!\n)")

Found = TypeVar("Found")
# Takes a text, and whether more follows. Gives where its whole rows end, and what it found in them.
Cut = Callable[[str, bool], tuple[int, Found]]


@dataclass
class Excerpt:
    text: str
    offset: int
    first_line: int
    recoded: list[Piece]
    has_lost_bytes: bool

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.end() for found in _LINE_END.finditer(self.text)]

    def line_at(self, place: int) -> int:
        return self.first_line + bisect_right(self._line_ends, place)

    def recoded_by_row(self, starts: Sequence[int]) -> dict[int, dict[str, Piece]]:
        found: dict[int, dict[str, Piece]] = {}
        for piece in self.recoded:
            row = bisect_right(starts, piece.offset - self.offset) - 1
            found.setdefault(row, {})[piece.text] = piece
        return found


def excerpts_of(blocks: TextBlocks, cut: Cut[Found]) -> Iterator[tuple[Excerpt, Found]]:
    """They depend on the file alone, so the result does not depend on who mends which."""
    held: list[str] = []
    size = left_over = offset = 0
    line = 1
    for text, following in pairwise(chain(blocks, [None])):
        held.append(text or "")
        size += len(held[-1])
        if following is not None and size < min(2 * left_over, LARGEST_DOCUMENT):
            continue  # or a long row would be read too often
        whole = "".join(held)
        end, found = cut(whole, following is not None)
        if end:
            taken = bisect_left(blocks.recoded, offset + end, key=attrgetter("offset"))
            rows, recoded = whole[:end], blocks.recoded[:taken]
            del blocks.recoded[:taken]
            yield Excerpt(rows, offset, line, recoded, blocks.has_lost_bytes), found
            offset += end
            line += rows.count("\n") + len(_LONE_CR.findall(rows) if "\r" in rows else ())
        held = [whole[end:]]
        size = left_over = len(held[0])
        if size > LARGEST_DOCUMENT:
            raise SourceError(f"line {line}: a row is {TOO_LARGE}")


def end_of_lines(text: str) -> int:
    """A CR at the very end may have its LF in the next block."""
    return max(text.rfind("\n"), text.rfind("\r", 0, len(text) - 1)) + 1
