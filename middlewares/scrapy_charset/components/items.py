"""Hand each item the provenance of the response that it came from."""

import logging
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import CallLaterResult, call_later

from scrapy_charset.components import item_registry
from scrapy_charset.components.item_registry import in_pipelines, register, registered
from scrapy_charset.components.lookup import provenance_of
from scrapy_charset.components.settings import read_settings
from scrapy_charset.provenance import Provenance

logger = logging.getLogger(__name__)

DECLARED_FIELD = "charset_provenance"
# An item may hold its response, and Scrapy stops downloading while too many responses are alive.
RELEASE_SECONDS = 0.05
# A project that keeps all its items makes each pass longer, so the passes become rarer.
RELEASE_SECONDS_PER_ITEM = 2e-5


class ItemMiddleware:
    """The spider middleware: only here are an item and its response seen together in time."""

    running = 0

    def __init__(self, crawler: Crawler) -> None:
        self._named_field = read_settings(crawler.settings).item_field
        self._has_warned = False
        self._timer: CallLaterResult | None = None
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._stop, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        provenance = provenance_of(response) if isinstance(response, Response) else None
        # A request that a pipeline sent would otherwise bring that pipeline's context along.
        in_pipelines.set(None)
        async for output in result:
            if output is not None and not isinstance(output, Request):
                register(output, provenance)
                self._fill(output, provenance)
                self._timer = self._timer or call_later(RELEASE_SECONDS, self._release)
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
            if not value or (isinstance(value, dict) and "browser_encoding" in value):
                set_field(item, field, provenance and provenance.to_dict())
            elif not self._has_warned:
                self._has_warned = True
                logger.warning(
                    "Items have data of their own in %r, so no provenance is written there", field
                )

    def _release(self) -> None:
        remaining = item_registry.release_unused()
        delay = RELEASE_SECONDS + RELEASE_SECONDS_PER_ITEM * remaining
        self._timer = call_later(delay, self._release) if remaining else None

    def _start(self) -> None:
        ItemMiddleware.running += 1

    def _stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        ItemMiddleware.running -= 1
        if ItemMiddleware.running <= 0:  # several crawlers in one process share the registry
            item_registry.release_all()


class ProvenanceCarrier:
    """The first pipeline. The later ones run in its context, whatever they do to the item."""

    def process_item(self, item: Any) -> Any:
        in_pipelines.set(registered(item))
        return item


class ProvenanceKeeper:
    """The last pipeline. A copy that an earlier one has put in a batch is known from here on."""

    def process_item(self, item: Any) -> Any:
        if provenance := provenance_of(item):
            register(item, provenance)
        return item
