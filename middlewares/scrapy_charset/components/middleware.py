"""The downloader middleware."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from http import HTTPStatus
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.httpobj import urlparse_cached

from scrapy_charset.components.auditing import Auditing, is_audited
from scrapy_charset.components.delivery import Delivery
from scrapy_charset.components.lookup import Record, remember
from scrapy_charset.components.monitor import Monitor
from scrapy_charset.components.robots import asks_for_robots_txt, is_for_rules
from scrapy_charset.components.settings import LostPolicy, read_settings
from scrapy_charset.options import OptionError, Options
from scrapy_charset.provenance import Finding, Provenance, Status, as_lost
from scrapy_charset.resolution import Resolution, start_resolving
from scrapy_charset.safe_text import printable
from scrapy_charset.signals import charset_resolved
from scrapy_charset.versions import in_thread, retry_quietly

logger = logging.getLogger(__name__)

# A body this large takes milliseconds, which is worth a thread so that other downloads go on.
THREAD_THRESHOLD = 256 * 1024
# A body that must be changed may have to be parsed as well, which is slower.
REWRITING_THREAD_THRESHOLD = 16 * 1024

_Started = Resolution | Callable[[], Resolution]
_Outcome = tuple[Response, Resolution] | None


class LostPage(IgnoreRequest):
    """A page was dropped under CHARSET_LOST_POLICY = "drop". Errbacks receive this."""

    def __init__(self, url: str, provenance: Provenance) -> None:
        lost = provenance.lost_characters
        damage = f"lost characters: {lost}" if lost else "damage that could not be repaired"
        super().__init__(f"{printable(url)} has {damage}")
        self.provenance = provenance


class CharsetMiddleware:
    """Resolves each text response, and passes on one from which Scrapy reads the right text."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._config = read_settings(crawler.settings)
        if not self._config.enabled:
            raise NotConfigured
        self._monitor = Monitor(crawler.stats)
        self.auditing = Auditing(self._config, crawler.settings.get("JOBDIR"))
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        try:
            outcome = await self._process(request, response)
        except BaseException as error:
            # A panic in frostwork is no Exception, and its class cannot be imported.
            if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                raise
            self._monitor.count("errors")
            logger.exception("Could not resolve the charset of %s", printable(response.url))
            outcome = response, Record(None), None
        delivered, record, retry = outcome
        remember(request, delivered, record)
        if (provenance := record.provenance) is None:
            return delivered
        self._crawler.signals.send_catch_log(
            charset_resolved,
            provenance=provenance,
            response=delivered,
            request=request,
            spider=self._crawler.spider,
        )
        is_dropped = self._policy_for(request, delivered, provenance) is LostPolicy.DROP
        if self.auditing.log and response.body and not is_for_rules(request):
            action = "dropped" if is_dropped else "retried" if retry else "kept"
            self.auditing.log.note(response.url, action, provenance)
        if is_dropped:
            self._monitor.count("dropped")
            raise LostPage(response.url, provenance)
        return retry or delivered

    async def _process(
        self, request: Request, response: Response
    ) -> tuple[Response, Record, Request | None]:
        """The response to pass on, its record, and the request to send instead if it is retried."""
        if request.meta.get("charset_skip") or request.meta.get("body_file"):
            self._monitor.count("skipped")
            return response, Record(None), None
        host = urlparse_cached(request).hostname or ""
        delivery = Delivery(
            response,
            _is_download(request, response),
            asks_for_robots_txt(request),
            is_for_rules(request),
        )
        outcome = await self._resolve(delivery, self._options(request, host))
        if outcome is None:
            self._monitor.count("binary")
            return response, Record(None), None
        delivered, resolution = outcome
        provenance = resolution.provenance
        is_rewritten = delivered is not response and delivered.body != response.body
        if delivered is not response:
            self._monitor.count("rewritten" if is_rewritten else "relabelled")
        retry = (
            self._retry(request)
            if self._policy_for(request, response, provenance) is LostPolicy.RETRY
            else None
        )
        # An empty body has no encoding to be right or wrong about, and a page counts only once.
        if response.body and not retry:
            self._monitor.observe(host, provenance)
            if self.auditing.recorder and is_audited(request, response):
                self.auditing.recorder.record(host, response.url, response.body, resolution)
        return delivered, Record(provenance, response.body if is_rewritten else None), retry

    async def _resolve(self, delivery: Delivery, options: Options) -> _Outcome:
        """Only work that is sure to be short is done on the reactor."""
        if not delivery.may_be_text():
            return None
        size = len(delivery.response.body)
        if size > THREAD_THRESHOLD:
            return await in_thread(lambda: self._finish(delivery, _start(delivery, options)))
        started = _start(delivery, options)
        if not callable(started):
            if outcome := self._finish_unread(delivery, started):
                return outcome
            if size <= REWRITING_THREAD_THRESHOLD:
                return self._finish(delivery, started)
        return await in_thread(self._finish, delivery, started)

    def _finish_unread(self, delivery: Delivery, resolution: Resolution) -> _Outcome:
        provenance = resolution.provenance
        if provenance.status is Status.BINARY:
            return None
        audit_only = self._config.audit_only
        delivered = delivery.response if audit_only else delivery.deliver_unread(provenance)
        if delivered is None:
            return None
        return delivered, Resolution(lambda: resolution.text, delivery.as_reported(provenance))

    def _finish(self, delivery: Delivery, started: _Started) -> _Outcome:
        resolution = _finished(started)
        if resolution.provenance.status is Status.BINARY:
            return None
        if outcome := self._finish_unread(delivery, resolution):
            return outcome
        delivered, provenance = delivery.deliver(resolution)
        return delivered, Resolution(resolution.text, delivery.as_reported(provenance))

    def _options(self, request: Request, host: str) -> Options:
        options = self._config.options_for(host)
        if forced := request.meta.get("charset_encoding"):
            try:
                return _forcing(options, str(forced))
            except OptionError as error:
                self._monitor.count("errors")
                logger.error(
                    "Ignoring the meta key charset_encoding of %s: %s", request, error.problem
                )
        return options

    def _policy_for(
        self, request: Request, response: Response, provenance: Provenance
    ) -> LostPolicy:
        if (
            provenance.status is not Status.LOST
            or self._config.audit_only
            or response.status >= 300
        ):
            return LostPolicy.KEEP
        is_page = not _is_download(request, response) and not asks_for_robots_txt(request)
        return self._config.lost_policy if is_page else LostPolicy.KEEP

    def _retry(self, request: Request) -> Request | None:
        spider = self._crawler.spider
        if spider is None or request.meta.get("dont_retry"):
            return None
        retry: Request | None = retry_quietly(request, spider, "charset lost")
        if retry:
            self._monitor.count("retried")
            retry.meta["dont_cache"] = True  # or the cache would serve the same bytes again
        return retry

    async def _close(self, reason: str) -> None:
        self._monitor.summarise()
        if self.auditing.recorder or self.auditing.log:
            # `crawling` turns false at Ctrl-C, even if the spider is already closing.
            close = partial(self.auditing.close, reason, lambda: not self._crawler.crawling)
            for name, pages in (await in_thread(close)).items():
                self._monitor.count(name, pages)


@lru_cache(maxsize=64)
def _forcing(options: Options, encoding: str) -> Options:
    return replace(options, encoding=encoding)


def _is_download(request: Request, response: Response) -> bool:
    """Whether the reader needs the bytes: to join a range to others, or to store them."""
    if response.status == HTTPStatus.PARTIAL_CONTENT:
        return True
    # Unlike the shell and robots.txt, media pipelines take every status.
    meta = request.meta
    return request.callback is NO_CALLBACK and (
        "handle_httpstatus_all" in meta
        or not isinstance(meta.get("handle_httpstatus_list", ()), list | tuple | set)
    )


def _start(delivery: Delivery, options: Options) -> _Started:
    response = delivery.response
    start = partial(start_resolving, response.body, delivery.content_type_in_force(), response.url)
    started = start(options=options)
    if not (callable(started) and (delivery.is_download or delivery.is_robots_txt)):
        return started

    def unrepaired() -> Resolution:
        """The bytes are kept, so the damage that a repair would have undone remains."""
        if not (resolution := started()).provenance.repairs:
            return resolution
        kept = _finished(start(options=replace(options, repair=False)))
        return Resolution(kept.text, as_lost(kept.provenance, Finding.UNREADABLE))

    return unrepaired


def _finished(started: _Started) -> Resolution:
    return started() if callable(started) else started
