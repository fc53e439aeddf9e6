"""Text as a row of channels.toml leaves it."""

from crawler.demo_site.texts import encode
from scrapy_charset.decoding import decode, python_codec


def misread(text, row):
    seen = decode(encode(text, row.written), row.read)
    for saved, read in zip(row.then[::2], row.then[1::2], strict=True):
        seen = decode(seen.encode(python_codec(saved), "replace"), read).replace("?", "_")
    return getattr(seen, row.case)() if row.case else seen
