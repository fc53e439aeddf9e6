"""Hand each item the provenance of the response that it came from."""

import logging
from collections.abc import AsyncIterator
from functools import cache
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from scrapy_charset.components import item_registry
from scrapy_charset.components.lookup import provenance_of
from scrapy_charset.components.settings import read_settings
from scrapy_charset.provenance import Provenance

logger = logging.getLogger(__name__)

DECLARED_FIELD = "charset_provenance"


def is_record(value: Any) -> bool:
    return isinstance(value, dict) and "browser_encoding" in value


class ItemMiddleware:
    """The spider middleware: only here are an item and its response seen together in time."""

    running = 0

    def __init__(self, crawler: Crawler) -> None:
        self._named_field = read_settings(crawler.settings).item_field
        self._has_warned = False
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            crawler.signals.connect(item_registry.finish, signal)
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._stop, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any], spider: Spider | None = None
    ) -> AsyncIterator[Any]:
        source = response if isinstance(response, Response) else None
        provenance = provenance_of(source) if source else None
        async for output in result:
            if output is not None and not isinstance(output, Request):
                self._fill(output, provenance)
                item_registry.begin(output, source, provenance)
            yield output

    def _fill(self, item: Any, provenance: Provenance | None) -> None:
        if isinstance(item, dict) and not self._named_field:
            return
        # itemadapter imports pydantic if it is installed, which a crawl of dicts can do without.
        from scrapy_charset.components.item_fields import can_hold, get_field, set_field

        for field in (self._named_field, None if isinstance(item, dict) else DECLARED_FIELD):
            if not field or not can_hold(item, field):
                continue
            value = get_field(item, field)
            if not value or is_record(value):
                set_field(item, field, provenance and provenance.to_dict())
            elif not self._has_warned:
                self._has_warned = True
                logger.warning(
                    "Items have data of their own in %r, so no provenance is written there", field
                )

    def _start(self) -> None:
        ItemMiddleware.running += 1

    def _stop(self) -> None:
        ItemMiddleware.running -= 1
        if ItemMiddleware.running <= 0:  # several crawlers in one process share the registry
            item_registry.forget_all()


class Checkpoint:
    """Stands between two pipelines, where it sees which object an item has become."""

    stage = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipelines = crawler.settings.getwithbase("ITEM_PIPELINES")
        if cls.stage and all(str(name).startswith(f"{__name__}.") for name in pipelines):
            raise NotConfigured  # there is no pipeline to stand behind
        return cls()

    def process_item(self, item: Any, spider: Spider | None = None) -> Any:
        item_registry.pass_stage(item, self.stage)
        return item


def checkpoint_path(stage: int) -> str:
    return f"{__name__}.{Checkpoint.__name__}{stage}"


@cache
def __getattr__(name: str) -> type[Checkpoint]:
    """Scrapy takes a class only once, so each place among the pipelines has its own."""
    stage = name.removeprefix(Checkpoint.__name__)
    if not stage.isdigit():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return type(name, (Checkpoint,), {"stage": int(stage), "__module__": __name__})
