"""CSV and TSV. Only the values that change are written anew."""

from array import array
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from scrapy_charset.formats.column_names import Head
from scrapy_charset.formats.csv_text import Dialect, Walker, dialect_of, rows_in
from scrapy_charset.formats.edits import edited
from scrapy_charset.kernels.cell_layout import BROKEN, ROW
from scrapy_charset.sources.results import Task
from scrapy_charset.sources.source import LARGEST_DOCUMENT
from scrapy_charset.sources.tables.account import Account
from scrapy_charset.sources.tables.blocks import TextBlocks
from scrapy_charset.sources.tables.excerpts import Excerpt, end_of_lines, excerpts_of
from scrapy_charset.sources.tables.mending import TITLE, Column, Mended, Mender

FEWEST_FOR_A_HEADER = 8

_BAD_QUOTES = "a quote is not closed, or has text after it"


def delimited_parts(
    blocks: TextBlocks, account: Account, is_tsv: bool
) -> Iterator[Callable[[], Mended]]:
    dialect, task = dialect_of(blocks.first_text, is_tsv), account.task
    head: Head | None = None

    def cut(text: str, may_go_on: bool) -> tuple[int, tuple["array[int]", Head]]:
        nonlocal head
        walker, is_too_long = Walker(text, dialect), len(text) > LARGEST_DOCUMENT
        end, table = walker.whole_rows(may_go_on)
        if is_too_long and not end:  # after a quote that is never closed
            end, table = Walker(text[: end_of_lines(text)], dialect).whole_rows(False)
        if head:
            return end, (table, head._replace(titles=0, has_names=False))
        found = walker.head_of(rows_in(table), task.has_header)
        if may_go_on and not is_too_long and len(table) < ROW * FEWEST_FOR_A_HEADER:
            return 0, (table, found)
        head = found if table else None
        if found.has_names:
            account.remark_on_names(found.names, "; if that row is data, pass --no-header")
        return end, (table, found)

    for excerpt, (table, own_head) in excerpts_of(blocks, cut):
        yield partial(_mended, excerpt, table, own_head, dialect, task)


def _mended(
    excerpt: Excerpt, table: "array[int]", head: Head, dialect: Dialect, task: Task
) -> Mended:
    text, walker, width = excerpt.text, Walker(excerpt.text, dialect), len(head.names)
    starts, ends, quotings, filled = (table[place::ROW] for place in range(ROW))

    def locate(place: int) -> tuple[int, int]:
        return max(place + 1 - head.rows, 0), excerpt.line_at(starts[place])

    mender = Mender(task, locate, excerpt.recoded_by_row(starts), excerpt.has_lost_bytes)
    sound, body = [], array("q")
    for place in range(head.rows, len(starts)):
        if quotings[place] != BROKEN and filled[place] <= width:
            sound.append(place)
            body += table[ROW * place : ROW * place + ROW]
        else:
            reason = f"it has {filled[place]} cells, not {width}"
            reason = _BAD_QUOTES if quotings[place] == BROKEN else reason
            mender.note_malformed(text[starts[place] : ends[place]], place, reason)
    above = walker.columns_of(table[: ROW * head.titles])
    titles = list(islice(above, max(filled[: head.titles], default=0)))
    data = list(islice(walker.columns_of(body), width))
    columns = [Column(name, some.texts, sound) for name, some in zip(head.names, data, strict=True)]
    columns += [Column(TITLE, some.texts, range(head.titles)) for some in titles]
    mended = mender.mend(columns, max(len(starts) - head.rows, 0))
    if task.drafts:
        cells, edits = [some.cells for some in data + titles], []
        for place, column, position, value in mended.edits:
            start, end, style = cells[column][3 * position : 3 * position + 3]
            edits.append((start, end, walker.written(value, style, quotings[place])))
        mended.copy = edited(text, edits).encode(errors="replace")
    return mended
