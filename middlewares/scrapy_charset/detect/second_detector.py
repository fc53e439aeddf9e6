"""cchardet's opinion, always on a small sample: it takes milliseconds for a whole page."""

import cchardet

from scrapy_charset_aliases import mend

SAMPLE = 512


def second_opinion(sample: bytes) -> str | None:
    name = cchardet.detect(sample[:SAMPLE])["encoding"]
    return mend(name).encoding if name else None
