"""Fill a store without a crawl."""

from scrapy_charset import resolve
from scrapy_charset.audit.recorder import Recorder


def record(store, pages, run="run"):
    """`pages` holds (url, Page) pairs. Returns how many could not be written."""
    recorder = Recorder(str(store), run)
    for url, page in pages:
        host = url.split("/")[2].rpartition("@")[2]
        recorder.record(host, url, page.body, resolve(page.body, page.content_type, url))
    return recorder.close()
