"""CSV and TSV. A row with no change is copied letter for letter."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import zip_longest

from scrapy_charset.formats import csv_text
from scrapy_charset.formats.column_names import Head
from scrapy_charset.formats.csv_text import Dialect, Quoting, Row
from scrapy_charset.sources.results import Task
from scrapy_charset.sources.source import LARGEST_DOCUMENT
from scrapy_charset.sources.tables.account import Account
from scrapy_charset.sources.tables.blocks import TextBlocks
from scrapy_charset.sources.tables.excerpts import Excerpt, end_of_lines, excerpts_of
from scrapy_charset.sources.tables.mending import TITLE, Column, Mended, Mender

FEWEST_FOR_A_HEADER = 8


def delimited_parts(
    blocks: TextBlocks, account: Account, is_tsv: bool
) -> Iterator[Callable[[], Mended]]:
    dialect, task = csv_text.dialect_of(blocks.first_text, is_tsv), account.task
    head: Head | None = None

    def cut(text: str, may_go_on: bool) -> tuple[int, tuple[list[Row], Head]]:
        nonlocal head
        rows = list(csv_text.rows_in(text, dialect, may_go_on))
        if not rows and len(text) > LARGEST_DOCUMENT:  # after a quote that is never closed
            rows = list(csv_text.rows_in(text[: end_of_lines(text)], dialect))
        if head:
            return rows[-1].end if rows else 0, (rows, head._replace(titles=0, has_names=False))
        found, first_rows = csv_text.head_in(text, rows, dialect, task.has_header)
        if may_go_on and len(first_rows) < FEWEST_FOR_A_HEADER and len(text) <= LARGEST_DOCUMENT:
            return 0, ([], found)
        head = found if first_rows else None
        if found.has_names:
            account.remark_on_names(found.names, "; if that row is data, pass --no-header")
        return rows[-1].end if rows else 0, (rows, found)

    for excerpt, (rows, own_head) in excerpts_of(blocks, cut):
        yield partial(_mended, excerpt, rows, own_head, dialect, task)


def _mended(excerpt: Excerpt, rows: list[Row], head: Head, dialect: Dialect, task: Task) -> Mended:
    text, width = excerpt.text, len(head.names)
    cells = [csv_text.values_of(text, row, dialect) for row in rows]
    rows = [row for row, values in zip(rows, cells, strict=True) if any(values)]
    cells = list(filter(any, cells))

    def locate(place: int) -> tuple[int, int]:
        return max(place + 1 - head.rows, 0), excerpt.line_at(rows[place].start)

    recoded = excerpt.recoded_by_row([row.start for row in rows])
    mender, sound = Mender(task, locate, recoded, excerpt.has_lost_bytes), []
    for place in range(head.rows, len(rows)):
        row, values = rows[place], cells[place]
        if row.quoting is Quoting.BROKEN:
            reason = "a quote is not closed, or has text after it"
        elif len(values) > width and any(values[width:]):
            reason = f"it has {len(values)} cells, not {width}"
        else:
            sound.append(place)
            continue
        mender.note_malformed(text[row.start : row.end], place, reason)
    body = zip_longest(*[cells[place][:width] for place in sound], fillvalue="")
    titles = zip_longest(*cells[: head.titles], fillvalue="")
    columns = [Column(name, next(body, [""] * len(sound)), sound) for name in head.names]
    columns += [Column(TITLE, values, range(head.titles)) for values in titles]
    mended = mender.mend(columns, max(len(rows) - head.rows, 0))
    if task.drafts:
        changed: dict[Row, dict[int, str]] = {}
        for edit in mended.edits:
            column = edit.column - width * (edit.place < head.titles)
            changed.setdefault(rows[edit.place], {})[column] = edit.text
        mended.copy = csv_text.with_values(text, dialect, changed.items()).encode(errors="replace")
    return mended
