from dataclasses import dataclass
from typing import Any


@dataclass
class Notice:
    url: str
    title: str
    stock_title: str
    # scrapy-charset fills these two: one because of its name, one through CHARSET_KEY_FIELDS.
    charset_provenance: dict[str, Any] | None = None
    title_key: str | None = None
    review: str | None = None
