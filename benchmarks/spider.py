"""One crawl for the benchmarks: python -m benchmarks.spider URL PAGES COUNT SETTINGS_AS_JSON.

Prints the CPU seconds from the hundredth page on, and the memory in use at each quarter.
"""

import json
import sys
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response

from benchmarks.processes import resident_megabytes

WARM_UP = 100
BASE_SETTINGS = {
    "LOG_LEVEL": "ERROR",
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "COOKIES_ENABLED": False,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    # Real pages refresh to real sites. The tag is still read, and never followed.
    "METAREFRESH_MAXDELAY": -1,
}


def main(url: str, pages: int, count: int, settings: dict[str, Any]) -> None:
    marks: list[float] = []
    megabytes: list[int] = []

    class Titles(Spider):
        name = "titles"
        seen = 0

        async def start(self) -> AsyncIterator[Request]:
            for number in range(count):
                if self.crawler.engine.needs_backout():  # or the queue would be what grows
                    await self.crawler.signals.wait_for(signals.scheduler_empty)
                yield Request(f"{url}{number % pages}", dont_filter=True)

        def parse(self, response: Response, **kwargs: Any) -> Iterator[dict[str, Any]]:
            self.seen += 1
            if self.seen == WARM_UP:
                marks.append(time.process_time())
            if self.seen % (count // 4) == 0:
                megabytes.append(resident_megabytes())
            yield {"title": response.css("title::text").get()}

    process = AsyncCrawlerProcess(BASE_SETTINGS | settings)
    process.crawl(Titles)
    process.start()
    print(json.dumps({"cpu": time.process_time() - marks[0], "megabytes": megabytes}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), json.loads(sys.argv[4]))
