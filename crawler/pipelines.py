from scrapy import Spider

from crawler.items import Notice
from scrapy_charset import Status, provenance_of

DOUBTFUL = 0.9


class ReviewPipeline:
    """Marks the items that a person should look at, and says why."""

    def process_item(self, item: Notice, spider: Spider | None = None) -> Notice:
        provenance = provenance_of(item)
        if provenance and (provenance.status is Status.LOST or provenance.confidence < DOUBTFUL):
            item.review = provenance.explain()
        return item
