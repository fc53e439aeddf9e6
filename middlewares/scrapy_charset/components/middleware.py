"""The downloader middleware."""

import logging
from dataclasses import replace
from functools import lru_cache
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.asyncio import run_in_thread
from scrapy.utils.httpobj import urlparse_cached

from scrapy_charset.audit.recorder import Recorder
from scrapy_charset.audit.store.records import StoreError
from scrapy_charset.components.delivery import deliver, may_be_text
from scrapy_charset.components.lookup import Record, remember
from scrapy_charset.components.monitor import Monitor
from scrapy_charset.components.settings import LostPolicy, SettingError, read_settings
from scrapy_charset.options import OptionError, Options
from scrapy_charset.provenance import Finding, Provenance, Status
from scrapy_charset.resolution import Resolution, read_content_type, resolve
from scrapy_charset.safe_text import printable
from scrapy_charset.signals import charset_resolved

logger = logging.getLogger(__name__)

# A body this large takes milliseconds, which is worth a thread so that other downloads go on.
THREAD_THRESHOLD = 256 * 1024
_LABEL_FINDINGS = {
    Finding.HEADER_WRONG,
    Finding.META_WRONG,
    Finding.LABELS_CONFLICT,
    Finding.LABEL_MENDED,
    Finding.LABEL_UNKNOWN,
}


class LostPage(IgnoreRequest):
    """A page was dropped under CHARSET_LOST_POLICY = "drop". Errbacks receive this."""

    def __init__(self, url: str, provenance: Provenance) -> None:
        super().__init__(f"{printable(url)} has lost characters: {provenance.lost_characters}")
        self.provenance = provenance


class CharsetMiddleware:
    """Resolves each text response, and passes on one from which Scrapy reads the right text."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._config = read_settings(crawler.settings)
        if not self._config.enabled:
            raise NotConfigured
        self._monitor = Monitor(crawler.stats)
        self._recorder: Recorder | None = None
        if self._config.audit:
            try:
                self._recorder = Recorder(self._config.audit, self._config.audit_run)
            except StoreError as error:
                raise SettingError("CHARSET_AUDIT", error) from None
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        try:
            outcome = await self._process(request, response)
        except Exception:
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
        if self._policy_for(request, delivered, provenance) is LostPolicy.DROP:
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
        arguments = (response, self._options(request, host), _is_download(request))
        if len(response.body) > THREAD_THRESHOLD:
            outcome = await run_in_thread(self._resolve, *arguments)
        else:
            outcome = self._resolve(*arguments)
        if outcome is None:
            self._monitor.count("binary")
            return response, Record(None), None
        delivered, resolution = outcome
        provenance = resolution.provenance
        is_rewritten = delivered.body is not response.body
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
            if self._recorder and not request.meta.get("is_robotstxt_request"):
                self._recorder.record(host, response.url, response.body, resolution)
        return delivered, Record(provenance, response.body if is_rewritten else None), retry

    def _resolve(
        self, response: Response, options: Options, keep_bytes: bool
    ) -> tuple[Response, Resolution] | None:
        content_type = response.headers.getlist(b"Content-Type")
        media_type = read_content_type(content_type).media_type
        if not may_be_text(response, media_type):
            return None
        if "playwright" in response.flags and isinstance(response, TextResponse):
            resolution = _resolve_rendered(response, media_type, options)
        else:
            resolution = resolve(response.body, content_type, response.url, options=options)
        if resolution.provenance.status is Status.BINARY:
            return None
        if self._config.audit_only:
            return response, resolution
        return deliver(response, resolution, media_type, keep_bytes), resolution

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
        is_page = not _is_download(request) and not response.url.endswith("/robots.txt")
        return self._config.lost_policy if is_page else LostPolicy.KEEP

    def _retry(self, request: Request) -> Request | None:
        spider = self._crawler.spider
        if spider is None or request.meta.get("dont_retry"):
            return None
        retry = get_retry_request(
            request, spider=spider, reason="charset lost", give_up_log_level="INFO"
        )
        if retry:
            self._monitor.count("retried")
            retry.meta["dont_cache"] = True  # or the cache would serve the same bytes again
        return retry

    async def _close(self) -> None:
        self._monitor.summarise()
        if self._recorder and (unwritten := await run_in_thread(self._recorder.close)):
            self._monitor.count("audit/unwritten", unwritten)


@lru_cache(maxsize=64)
def _forcing(options: Options, encoding: str) -> Options:
    return replace(options, encoding=encoding)


def _is_download(request: Request) -> bool:
    """Media pipelines store the bytes. Unlike the shell and robots.txt, they take every status."""
    meta = request.meta
    return request.callback is NO_CALLBACK and (
        "handle_httpstatus_all" in meta
        or not isinstance(meta.get("handle_httpstatus_list", ()), list | tuple | set)
    )


def _resolve_rendered(response: TextResponse, media_type: str, options: Options) -> Resolution:
    """A browser has decoded and re-encoded the page, so its labels are about other bytes."""
    content_type = f"{media_type}; charset={response.encoding}"
    resolution = resolve(response.body, content_type, response.url, options=options)
    findings = tuple(f for f in resolution.provenance.findings if f not in _LABEL_FINDINGS)
    return Resolution(resolution.text, replace(resolution.provenance, findings=findings))
