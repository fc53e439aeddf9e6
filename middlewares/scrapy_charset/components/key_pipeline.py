"""The pipeline behind CHARSET_KEY_FIELDS."""

import logging
from typing import Any, Self

from itemadapter import ItemAdapter, is_item
from scrapy import Spider
from scrapy.crawler import Crawler

from scrapy_charset.components.item_fields import can_hold, set_field
from scrapy_charset.components.settings import read_settings
from scrapy_charset.keys import key_changes, match_key

logger = logging.getLogger(__name__)

# NFD text can touch thousands of code points, and each would be a stat.
MOST_CODE_POINT_STATS = 200


class MatchKeyPipeline:
    """Writes each field's match key beside it."""

    def __init__(self, crawler: Crawler) -> None:
        self._fields = read_settings(crawler.settings).key_fields
        self._stats = crawler.stats
        self._warned: set[tuple[type, str]] = set()
        self._code_points: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any, spider: Spider | None = None) -> Any:
        if not is_item(item):
            return item
        adapter = ItemAdapter(item)
        for field, key_field in self._fields.items():
            value = adapter.get(field)
            if value is None:
                continue
            key = match_key(value)
            if not can_hold(item, key_field):
                self._skip(item, key_field, "does not declare")
            elif adapter.get(key_field) and adapter[key_field] != key:
                self._skip(item, key_field, "already has a value in")
            else:
                set_field(item, key_field, key)
                self._count(value if isinstance(value, list | tuple) else [value])
        return item

    def _count(self, values: Any) -> None:
        for text in (value for value in values if isinstance(value, str)):
            self._stats.inc_value("charset/keys/written")
            changes = key_changes(text)
            if changes:
                self._stats.inc_value("charset/keys/changed")
            for code_point, count in changes.items():
                if len(self._code_points) < MOST_CODE_POINT_STATS:
                    self._code_points.add(code_point)
                name = code_point if code_point in self._code_points else "other"
                self._stats.inc_value(f"charset/keys/code_point/{name}", count)

    def _skip(self, item: Any, key_field: str, problem: str) -> None:
        self._stats.inc_value("charset/keys/skipped")
        if (type(item), key_field) not in self._warned:
            self._warned.add((type(item), key_field))
            logger.warning(
                "CHARSET_KEY_FIELDS: %s %s the field %r, so no key is written there",
                type(item).__name__,
                problem,
                key_field,
            )
