"""Mend JSON and JSON Lines. Only the strings that change are written anew."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from scrapy_charset.decoding import SURROGATE
from scrapy_charset.formats import escapes, json_text
from scrapy_charset.formats.edits import edited
from scrapy_charset.formats.json_keys import SAMPLE, Key, root_of
from scrapy_charset.sources.results import Task
from scrapy_charset.sources.tables.account import Account
from scrapy_charset.sources.tables.blocks import TextBlocks
from scrapy_charset.sources.tables.excerpts import Excerpt, end_of_lines, excerpts_of
from scrapy_charset.sources.tables.json_rows import JsonDocument, JsonRows, rows_of_lines
from scrapy_charset.sources.tables.mending import Column, Mended, Mender

UNNAMED = "(value)"


def json_lines_parts(blocks: TextBlocks, account: Account) -> Iterator[Callable[[], Mended]]:
    def cut(text: str, may_go_on: bool) -> tuple[int, None]:
        return end_of_lines(text) if may_go_on else len(text), None

    start = blocks.first_text[:SAMPLE]
    for excerpt, _ in excerpts_of(blocks, cut):
        yield partial(_mended, excerpt, None, start, account.task)


def json_parts(blocks: TextBlocks, account: Account) -> Iterator[Callable[[], Mended]]:
    start = blocks.first_text[:SAMPLE]
    document = JsonDocument(root_of(start))
    for excerpt, rows in excerpts_of(blocks, document.cut):
        yield partial(_mended, excerpt, rows, start, account.task)
    account.is_truncated |= document.is_cut_off


def _mended(excerpt: Excerpt, found: JsonRows | None, file_start: str, task: Task) -> Mended:
    text = excerpt.text
    rows = found or rows_of_lines(text)

    def locate(place: int) -> tuple[int, int]:
        return rows.numbers[place], excerpt.line_at(rows.starts[place])

    mender = Mender(task, locate, excerpt.recoded_by_row(rows.starts), excerpt.has_lost_bytes)
    blanks = []
    for place, (end, reason) in rows.malformed.items():
        start = rows.starts[place]
        mender.note_malformed(escapes.read(text[start:end], escapes.Syntax.JSON), place, reason)
        blanks.append((start, end, " " * (end - start)))
    walked, shift = rows.opening + edited(text, blanks), len(rows.opening)
    columns, spans = [], []
    row_starts = [start + shift for start in rows.starts[1:]]
    is_keyed = found is not None and file_start.lstrip().startswith("{")
    for (name, word), some in _spans_by_column(walked, root_of(file_start)).items():
        values = [json_text.value_at(walked, start) for start, _ in some]
        places = [bisect_right(row_starts, start) for start, _ in some]
        short_name = name.partition(".")[2] if is_keyed else None
        columns.append(Column(name or UNNAMED, values, places, word, short_name))
        spans.append(some)
    mended = mender.mend(columns, max(rows.numbers, default=0))
    if task.drafts:
        edits = []
        for edit in mended.edits:
            start, end = (place - shift for place in spans[edit.column][edit.position])
            is_escaped = text[start:end].isascii() or bool(SURROGATE.search(edit.text))
            edits.append((start, end, json.dumps(edit.text, ensure_ascii=is_escaped)[1:-1]))
        mended.copy = edited(text, sorted(edits)).encode(errors="replace")
    return mended


def _spans_by_column(text: str, root: Key) -> dict[tuple[str, str], list[tuple[int, int]]]:
    by_key: defaultdict[Key, list[tuple[int, int]]] = defaultdict(list)
    for start, end, key in json_text.strings_in(text, root):
        by_key[key].append((start, end))
    found: defaultdict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for key, spans in by_key.items():
        found[key.name, key.word] += spans
    return found
