"""All that differs between the supported versions of Scrapy and w3lib.

Scrapy is imported only inside the functions that need it, because resolve() does without it.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from frostwork.encoding import autodetect_encoding
from w3lib import encoding as w3lib

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")

# Before 2.6, w3lib found labels by rules of its own, and decoded with Python's codecs.
READS_AS_BROWSERS = hasattr(w3lib, "html_encoding")


@cache
def scrapy_is_at_least(*wanted: int) -> bool:
    """From the file that Scrapy reads itself, because importlib.metadata is slow."""
    spec = find_spec("scrapy")
    assert spec and spec.origin
    version = Path(spec.origin).with_name("VERSION").read_text("ascii")
    return tuple(map(int, version.split(".")[:2])) >= wanted


def has_detector() -> bool:
    return scrapy_is_at_least(2, 19)


def guesses_as_browsers() -> bool:
    return scrapy_is_at_least(2, 20)


def context_follows_items() -> bool:
    """Earlier, pipelines were a chain of Deferreds, which goes on in the context that fires it."""
    return scrapy_is_at_least(2, 14)


def is_failure(error: BaseException) -> bool:
    """A panic in frostwork is no Exception, and its class cannot be imported."""
    return isinstance(error, Exception) or type(error).__name__ == "PanicException"


def foreseen_guess(body: bytes) -> str | None:
    """What an older Scrapy takes an unlabelled body for. None where it would run a detector."""
    for codec in ("utf-8",) if has_detector() else ("utf-8", "cp1252"):
        try:
            body.decode(codec)
        except UnicodeDecodeError:
            continue
        return codec
    return None if has_detector() else "ascii"


def detected_guess(body: bytes, url: str) -> str:
    if guesses_as_browsers():
        return autodetect_encoding(body, url=url)
    from scrapy.http import TextResponse

    return TextResponse(url, body=body + b" ").encoding  # frostwork panics at a final "<meta"


def stock_text(body: bytes, codec: str) -> str:
    """`response.text` under this `encoding`. It is empty where Scrapy would raise."""
    marked, mark = w3lib.read_bom(body)
    if marked and mark:
        body, codec = body[len(mark) :], marked
    elif not READS_AS_BROWSERS:
        codec = w3lib.resolve_encoding(codec) or "utf-8"
        codec += "-be" if codec in ("utf-16", "utf-32") else ""
    try:
        return w3lib.to_unicode(body, codec)
    except (LookupError, ValueError, RuntimeError):  # a label can name any codec, even "hex"
        return ""


async def result_of(work: "Future[T]") -> T:
    """Wait for another thread, with or without asyncio."""
    import asyncio

    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return await asyncio.wrap_future(work, loop=loop)
    from twisted.internet import defer, reactor

    done: defer.Deferred[Any] = defer.Deferred()
    work.add_done_callback(lambda _: cast(Any, reactor).callFromThread(done.callback, None))
    await done
    return work.result()


def retry_quietly(request: Any, spider: Any, reason: str) -> Any:
    """The next try or None. Giving up is logged as an error unless Scrapy can be told otherwise."""
    import inspect

    from scrapy.downloadermiddlewares.retry import get_retry_request

    if "give_up_log_level" in inspect.signature(get_retry_request).parameters:
        return get_retry_request(request, spider=spider, reason=reason, give_up_log_level="INFO")
    most = request.meta.get("max_retry_times", spider.crawler.settings.getint("RETRY_TIMES"))
    if most is not None and request.meta.get("retry_times", 0) >= most:
        return None
    return get_retry_request(request, spider=spider, reason=reason)


def crawler_process(settings: Any, logs: bool = True) -> Any:
    from scrapy import crawler
    from scrapy.settings import Settings

    process = getattr(crawler, "AsyncCrawlerProcess", crawler.CrawlerProcess)
    if "LOG_INSTALL_ROOT_HANDLER" not in Settings():
        return process(settings, install_root_handler=logs)
    settings = Settings(settings)
    settings.set("LOG_INSTALL_ROOT_HANDLER", logs)
    return process(settings)
