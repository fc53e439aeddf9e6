"""The walker for the values of a column."""

from collections.abc import Iterator

from scrapy_charset.formats import json_text
from scrapy_charset.formats.fields import Field, in_row
from scrapy_charset.formats.reading import own_lines_of
from scrapy_charset.kernels.vocabulary import IN_TEXT, WHOLE_VALUE


def in_values(text: str, values: list[str]) -> Iterator[Field]:
    """`text` has them one to a line. Exports often hold a whole JSON value in one cell."""
    lines, start = own_lines_of(text)[0], 0
    for value in values:
        end = start + len(value)
        if '"' in value and json_text.is_json(value):
            yield from json_text.prose(text, start, end)
        else:
            yield from in_row(text, lines, start, end, WHOLE_VALUE, IN_TEXT)
        start = end + 1
