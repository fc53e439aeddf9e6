"""For `scrapy runspider`: a worker that follows every link, alone or through scrapy-redis."""

from scrapy import Request, Spider


class Worker(Spider):
    name = "worker"

    def __init__(self, urls, **kwargs):
        super().__init__(**kwargs)
        self.urls = urls.split(",")

    async def start(self):
        for url in self.urls:
            yield Request(url)

    def parse(self, response):
        yield from response.follow_all(css="a")
