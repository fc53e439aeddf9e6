"""Real crawls, in this process or in another, and the command as a user runs it."""

import asyncio
import json
import os
import re
import resource
import signal
import subprocess
import sys
import time
import warnings
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from threading import Thread

from scrapy import Request, Spider, signals
from scrapy.crawler import CrawlerRunner
from scrapy.exceptions import ScrapyDeprecationWarning
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet import asyncioreactor

ROOT = Path(__file__).parent.parent
LOOPBACK_ONLY = {
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "COOKIES_ENABLED": False,
}
SETTINGS = LOOPBACK_ONLY | {"ADDONS": {"scrapy_charset.Addon": 100}}
STOCK = {"ADDONS": {}}


@dataclass
class Crawl:
    items: list = field(default_factory=list)
    stats: dict = field(default_factory=dict)


@cache
def event_loop():
    """A reactor cannot be restarted, so it is started once, and each crawl turns its loop."""
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    asyncioreactor.install(loop)
    from twisted.internet import reactor

    reactor.getThreadPool().threadFactory = partial(Thread, daemon=True)
    reactor.startRunning(installSignalHandlers=False)
    return loop


async def download(crawler, request):
    """A request that is awaited, in the way of the installed Scrapy."""
    if hasattr(crawler.engine, "download_async"):
        return await crawler.engine.download_async(request)
    return await maybe_deferred_to_future(crawler.engine.download(request))


def crawl(spider, settings=None, plugin=None, **arguments):
    """Fails on an error in a callback or a pipeline, and on Scrapy's deprecation warnings.

    A `plugin` has warnings of its own, so with one only those that name us count.
    """
    result, failures = Crawl(), []

    def scraped(item):
        result.items.append(item)

    def failed(failure):
        failures.append(failure)

    async def run():
        runner = CrawlerRunner(SETTINGS | (settings or {}))
        crawler = runner.create_crawler(spider)
        crawler.signals.connect(scraped, signals.item_scraped)
        crawler.signals.connect(failed, signals.spider_error)
        crawler.signals.connect(failed, signals.item_error)
        await runner.crawl(crawler, **{"name": "test"} | arguments).asFuture(loop)
        result.stats = crawler.stats.get_stats()

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ScrapyDeprecationWarning)
        asyncio.set_event_loop(loop := event_loop())
        loop.run_until_complete(asyncio.wait_for(run(), 120))
    for failure in failures:
        failure.raiseException()
    deprecations = [str(w) for w in caught if w.category is ScrapyDeprecationWarning]
    if plugin:
        deprecations = [
            w for w in deprecations if re.search("charset|Charset|Checkpoint|ItemMidd", w)
        ]
    assert not deprecations, deprecations
    return result


class Fetcher(Spider):
    async def start(self):
        for url in self.urls:
            yield Request(url, meta=self.meta, errback=self.failed)

    def parse(self, response):
        self.values[response.url] = self.read(response)

    def failed(self, failure):
        self.values[failure.request.url] = failure.value


def fetch(site, read, settings=None, meta=None, paths=None):
    """What `read` makes of each page's response, by path, and the crawl's stats."""
    urls = [site.url(path) for path in paths or site.pages]
    values = {}
    result = crawl(Fetcher, settings, urls=urls, read=read, meta=meta or {}, values=values)
    return {url.removeprefix(site.url("")): value for url, value in values.items()}, result.stats


def scrapy_process(*arguments, settings=None, cwd=None):
    """The scrapy command, outside any project unless `cwd` is in one."""
    values = SETTINGS | (settings or {})
    flags = [f"-s{k}={json.dumps(v) if isinstance(v, dict) else v}" for k, v in values.items()]
    command = [sys.executable, "-m", "scrapy", *map(str, arguments), *flags]
    return subprocess.Popen(
        command,
        cwd=cwd or ROOT.anchor,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def command(*arguments, stdin=b"", largest_file=None):
    """Past `largest_file` bytes, a write fails as on a full disk."""
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (largest_file, largest_file))
    done = subprocess.run(
        [sys.executable, "-m", "scrapy_charset", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        timeout=120,
        preexec_fn=limit if largest_file else None,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def report(*arguments):
    done = command("report", *arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def interrupted(*arguments, when):
    """Press Ctrl-C once `when()` holds. Gives the status and the standard error."""
    process = subprocess.Popen(
        [sys.executable, "-m", "scrapy_charset", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    )
    while process.poll() is None and not when():
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGINT)
    # Far below any wait that it could be stuck in. The benchmarks time it.
    errors = process.communicate(timeout=10)[1]
    assert "Traceback" not in errors, errors
    return process.returncode, errors
