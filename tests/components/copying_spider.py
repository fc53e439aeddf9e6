"""For `scrapy runspider`: items that are copied and delayed, to be run under each reactor."""

import asyncio
import copy
import random
import sys

from scrapy import Request, Spider
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.task import deferLater

from scrapy_charset import provenance_of


async def sleep(seconds):
    if reactor := sys.modules.get("twisted.internet.reactor"):
        await maybe_deferred_to_future(deferLater(reactor, seconds))
    else:
        await asyncio.sleep(seconds)


class Copier:
    async def process_item(self, item, spider=None):
        await sleep(random.Random(item["url"]).random() / 50)
        return copy.deepcopy(item)


class Reader:
    def process_item(self, item, spider=None):
        return item | {"seen": provenance_of(item).encoding}


class Copying(Spider):
    name = "copying"
    custom_settings = {"ITEM_PIPELINES": {Copier: 0, Reader: 1000}}

    async def start(self):
        for number, url in enumerate(self.urls.split(",") * 20):
            yield Request(f"{url}?{number}")

    def parse(self, response):
        for _ in range(3):
            yield {"url": response.url, "expected": provenance_of(response).encoding}
