"""Byte order marks."""

import codecs
import re

from scrapy_charset.decoding import UTF8
from scrapy_charset.formats.patterns import pattern

# UTF-32LE comes before UTF-16LE, whose mark it begins with.
_BOMS = {
    codecs.BOM_UTF8: UTF8,
    codecs.BOM_UTF32_LE: "utf_32_le",
    codecs.BOM_UTF32_BE: "utf_32_be",
    codecs.BOM_UTF16_LE: "UTF-16LE",
    codecs.BOM_UTF16_BE: "UTF-16BE",
    b"\x84\x31\x95\x33": "gb18030",
}
_BOM = pattern(b"(%s)\\1*+" % b"|".join(map(re.escape, _BOMS)))


def split_bom(data: bytes) -> tuple[str | None, bytes]:
    """The encoding that a byte order mark names, and the bytes after it and its repeats."""
    mark = _BOM.match(data)
    return (_BOMS[mark[1]], data[mark.end() :]) if mark else (None, data)
