"""The downloader middleware."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from http import HTTPStatus
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.httpobj import urlparse_cached

from scrapy_charset.components.auditing import Auditing, is_audited, is_unanswered
from scrapy_charset.components.delivery import Delivery
from scrapy_charset.components.lookup import NO_RECORD, Record, remember
from scrapy_charset.components.monitor import Monitor
from scrapy_charset.components.rebuilding import has_text
from scrapy_charset.components.robots import asks_for_robots_txt, is_for_rules
from scrapy_charset.components.scheduling import Scheduler
from scrapy_charset.components.settings import LostPolicy, read_settings
from scrapy_charset.labels.bom import split_bom
from scrapy_charset.labels.text_types import claims_text
from scrapy_charset.options import OptionError, Options
from scrapy_charset.provenance import Provenance, Status
from scrapy_charset.resolution import Resolution
from scrapy_charset.safe_text import printable
from scrapy_charset.signals import charset_resolved
from scrapy_charset.versions import is_failure, result_of, retry_quietly

logger = logging.getLogger(__name__)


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
        self._scheduler = Scheduler(self._config.audit_only)
        self.monitor = Monitor(crawler.stats)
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
            if not is_failure(error):
                raise
            self.monitor.count("errors")
            logger.exception("Could not resolve the charset of %s", printable(response.url))
            outcome = response, NO_RECORD, None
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
            self.monitor.count("dropped")
            raise LostPage(response.url, provenance)
        return retry or delivered

    async def _process(
        self, request: Request, response: Response
    ) -> tuple[Response, Record, Request | None]:
        """The response to pass on, its record, and the request to send instead if it is retried."""
        host, recorder = urlparse_cached(request).hostname or "", self.auditing.recorder
        is_skipped = request.meta.get("charset_skip") or request.meta.get("body_file")
        if recorder and is_unanswered(response) and not (is_skipped or is_for_rules(request)):
            recorder.record_unanswered(host, response.url, response.status)
        # scrapy-poet's DummyResponse, which stands for no download, has neither bytes nor text.
        if is_skipped or not (response.body or has_text(response)):
            self.monitor.count("skipped")
            return response, NO_RECORD, None
        delivery = Delivery(
            response,
            _is_download(request, response),
            asks_for_robots_txt(request),
            is_for_rules(request),
        )
        options = self._options(request, response, host)
        delivered, resolution = await self._scheduler.resolve(delivery, options)
        provenance = resolution.provenance
        if provenance.status is Status.BINARY:
            self.monitor.count("binary")
            is_called_text = claims_text(delivery.content_type.media_type, response.url)
            if is_called_text and not delivery.is_for_rules:
                self._note_binary(request, response, host, resolution)
            return response, NO_RECORD, None
        is_rewritten = delivered is not response and delivered.body != response.body
        if delivered is not response:
            self.monitor.count("rewritten" if is_rewritten else "relabelled")
        retry = (
            self._retry(request)
            if self._policy_for(request, response, provenance) is LostPolicy.RETRY
            else None
        )
        # An empty body has no encoding to be right or wrong about, and a page counts only once.
        if response.body and not retry:
            self.monitor.observe(host, provenance)
            if recorder and is_audited(request, response):
                recorder.record(host, response.url, response.body, resolution)
        return delivered, Record(provenance, response.body if is_rewritten else None), retry

    def _note_binary(
        self, request: Request, response: Response, host: str, resolution: Resolution
    ) -> None:
        from scrapy_charset.components.binary_causes import likely_cause  # seldom needed

        cause = likely_cause(response)
        self.monitor.observe_binary(host, response.url, cause)
        if self.auditing.recorder and is_audited(request, response):
            self.auditing.recorder.record(host, response.url, response.body, resolution)
        if self.auditing.log:
            self.auditing.log.note(response.url, "kept", resolution.provenance, cause)

    def _options(self, request: Request, response: Response, host: str) -> Options:
        options = self._config.options_for(host)
        # A domain's rule yields to a byte order mark, as a header does in browsers.
        if options.encoding and split_bom(response.body[:8])[0]:
            options = _forcing(options, None)
        if forced := request.meta.get("charset_encoding"):
            try:
                return _forcing(options, str(forced))
            except OptionError as error:
                self.monitor.count("errors")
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
            or "download_stopped" in response.flags  # the spider asked for no more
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
            self.monitor.count("retried")
            retry.meta["dont_cache"] = True  # or the cache would serve the same bytes again
        return retry

    async def _close(self, reason: str) -> None:
        self.monitor.summarise()
        if self.auditing.recorder or self.auditing.log:
            # `crawling` turns false at Ctrl-C, even if the spider is already closing.
            closing = ThreadPoolExecutor(1).submit(
                self.auditing.close, reason, lambda: not self._crawler.crawling
            )
            for name, pages in (await result_of(closing)).items():
                self.monitor.count(name, pages)


@lru_cache(maxsize=64)
def _forcing(options: Options, encoding: str | None) -> Options:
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
