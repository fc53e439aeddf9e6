import asyncio
import copy
import csv
import dataclasses
import gc
import json
import weakref
from pathlib import Path

import attrs
import pydantic
import pytest
from itemadapter import ItemAdapter
from scrapy import Field, Item, Request, Spider
from scrapy.exceptions import DropItem
from twisted.internet.defer import Deferred

from crawler.demo_site.hosts import page
from crawler.demo_site.server import Page
from scrapy_charset import provenance_of
from tests.crawling import crawl, scrapy_process

PAGES = {
    f"/{encoding}": page(language, encoding)
    for language, encoding in (("ru", "KOI8-R"), ("zh", "GBK"), ("ko", "EUC-KR"))
}


def item_classes(*extra):
    fields = ("path", *extra)
    return {
        "Item": type("Plain", (Item,), {name: Field() for name in fields}),
        "dataclass": dataclasses.make_dataclass(
            "Data", [(name, object, None) for name in fields], slots=True
        ),
        "frozen": dataclasses.make_dataclass(
            "Frozen", [(name, object, None) for name in fields], frozen=True
        ),
        "attrs": attrs.make_class(
            "Attrs", {name: attrs.field(default=None) for name in fields}, slots=True
        ),
        "pydantic": pydantic.create_model("Model", **dict.fromkeys(fields, (object, None))),
    }


class Pages(Spider):
    make, repeats = dict, 1

    async def start(self):
        for number in range(self.repeats):
            for path in self.site.pages:
                yield Request(self.site.url(f"{path}?{number}"), cb_kwargs={"path": path[1:]})

    def parse(self, response, path):
        yield self.make(path=path)


class AsyncPages(Pages):
    async def parse(self, response, path):
        for _ in range(2):
            await asyncio.sleep(0.001)
            yield self.make(path=path)


@pytest.mark.parametrize("spider", [Pages, AsyncPages])
@pytest.mark.parametrize("kind", ["dict", *item_classes()])
def test_every_pipeline_knows_every_items_provenance_even_after_a_copy(serve, spider, kind):
    class Before:
        async def process_item(self, item, spider=None):
            seen.append((ItemAdapter(item)["path"], provenance_of(item).encoding))
            await asyncio.sleep(0.01 * (len(seen) % 3))
            return copy.deepcopy(item)

    class After(Before):
        pass

    seen = []
    result = crawl(
        spider,
        {"ITEM_PIPELINES": {Before: 0, After: 900}},
        site=serve(PAGES),
        make=item_classes().get(kind, dict),
        repeats=8,
    )
    assert len(seen) == 2 * len(result.items) >= 48
    assert all(path == encoding for path, encoding in seen)
    assert all(list(ItemAdapter(item)) == ["path"] for item in result.items)


@pytest.mark.parametrize(
    "reactor", ["asyncioreactor.AsyncioSelectorReactor", "selectreactor.SelectReactor", None]
)
def test_it_holds_under_either_twisted_reactor_or_none_with_a_job_folder(serve, tmp_path, reactor):
    site = serve(PAGES)
    settings = {
        "JOBDIR": tmp_path / "job",
        "CHARSET_AUDIT": tmp_path / "audit.db",
    }
    if reactor:
        settings |= {
            "TWISTED_REACTOR": f"twisted.internet.{reactor}",
            "FORCE_CRAWLER_PROCESS": True,
        }
    else:  # a Scrapy that needs a reactor ignores this
        settings["TWISTED_REACTOR_ENABLED"] = False
    spider = Path(__file__).with_name("copying_spider.py")
    process = scrapy_process(
        "runspider",
        spider,
        "-a",
        f"urls={','.join(map(site.url, PAGES))}",
        "-o",
        tmp_path / "items.json",
        settings=settings,
    )
    log = process.communicate(timeout=60)[1]
    items = json.loads((tmp_path / "items.json").read_text())
    assert len(items) == 180, log
    assert all(item["seen"] == item["expected"] for item in items)
    assert "unserializable" not in log


def test_a_pipeline_that_batches_items_gets_each_ones_own_provenance(serve):
    class Copier:
        def process_item(self, item, spider=None):
            return dict(item)

    class Batcher:
        def process_item(self, item, spider=None):
            batch.append(item)
            seen.append([(held["path"], provenance_of(held).encoding) for held in batch])
            return item

    batch, seen = [], []
    crawl(
        Pages, {"ITEM_PIPELINES": {Copier: 1, Batcher: 2}, "DOWNLOAD_DELAY": 0.1}, site=serve(PAGES)
    )
    assert sorted(seen[-1]) == sorted((path[1:], path[1:]) for path in PAGES)


def encoding_of(item):
    provenance = provenance_of(item)
    return provenance and provenance.encoding


COPIES = {
    "same": lambda item: item,
    "shallow": copy.copy,
    "deep": copy.deepcopy,
    "other": lambda item: {"name": ItemAdapter(item)["path"].lower()},
}


@pytest.mark.parametrize("drops", [False, True])
@pytest.mark.parametrize("how", COPIES)
@pytest.mark.parametrize("kind", ["dict", "Item", "dataclass"])
def test_what_a_pipeline_holds_back_has_its_own_provenance_or_none(serve, kind, how, drops):
    class Holder:
        def process_item(self, item, spider=None):
            held.append((ItemAdapter(item)["path"], COPIES[how](item)))
            seen.extend((path, encoding_of(kept)) for path, kept in held)
            if drops:
                raise DropItem("held")
            return item

    held, seen = [], []
    settings = {"ITEM_PIPELINES": {Holder: 1}, "CONCURRENT_REQUESTS": 1}
    crawl(Pages, settings, site=serve(PAGES), make=item_classes().get(kind, dict), repeats=2)
    assert len(seen) == 21
    assert all(found == (None if how == "other" else path) for path, found in seen)
    assert [provenance_of(kept) for _, kept in held] == [None] * 6


def test_a_copy_that_could_be_of_either_of_two_pages_has_none(serve):
    class Holder:
        def process_item(self, item, spider=None):
            held.append(dict(item))
            seen.append((encoding_of(item), encoding_of(held[0])))
            return item

    held, seen = [], []
    settings = {"ITEM_PIPELINES": {Holder: 1}, "DOWNLOAD_DELAY": 0.05}
    crawl(Pages, settings, site=serve(PAGES), make=lambda path: {"kind": "constant"})
    assert sorted(own for own, _ in seen) == ["EUC-KR", "GBK", "KOI8-R"]
    assert [first for _, first in seen] == [seen[0][0], None, None]


def test_an_item_that_is_let_go_in_place_of_a_later_one_keeps_its_provenance(serve):
    class Delayer:
        def process_item(self, item, spider=None):
            held.append(dict(item))
            if len(held) == 1:
                raise DropItem("held")
            return held[-2]

    class Reader:
        def process_item(self, item, spider=None):
            return {"is_right": encoding_of(item) == item["path"]}

    held = []
    result = crawl(Pages, {"ITEM_PIPELINES": {Delayer: 1, Reader: 2}}, site=serve(PAGES))
    assert result.items == [{"is_right": True}] * 2


@pytest.mark.parametrize("numbers", [(100, 200, 300), (300, 300, 300)])
def test_an_item_that_is_replaced_by_an_unlike_one_keeps_its_provenance(serve, numbers):
    class Replacer:
        async def process_item(self, item, spider=None):
            await asyncio.sleep(0.01 * len(item["path"]))
            return {"name": item["path"].lower()}

    class Changer:
        def process_item(self, item, spider=None):
            item["name"] = item["name"].upper()
            return item | {"seen": encoding_of(item | {"copied": True})}

    class Reader:
        def process_item(self, item, spider=None):
            return {"is_right": encoding_of(item) == item["seen"] == item["name"]}

    settings = {"ITEM_PIPELINES": dict(zip((Replacer, Changer, Reader), numbers, strict=True))}
    assert crawl(Pages, settings, site=serve(PAGES), repeats=4).items == [{"is_right": True}] * 12


def test_a_replaced_item_with_no_response_does_not_borrow_a_provenance(serve):
    class Mixed(Pages):
        async def start(self):
            yield Request(self.site.url("/GBK"), cb_kwargs={"path": "GBK"})
            await is_waiting.wait()
            yield {"path": "start"}

    class Replacer:
        async def process_item(self, item, spider=None):
            if item["path"] == "GBK":
                is_waiting.set()
                await is_read.wait()
            return {"name": item["path"].lower()}

    class Reader:
        def process_item(self, item, spider=None):
            is_read.set()
            return {item["name"]: encoding_of(item)}

    is_waiting, is_read = asyncio.Event(), asyncio.Event()
    result = crawl(Mixed, {"ITEM_PIPELINES": {Replacer: 1, Reader: 2}}, site=serve(PAGES))
    assert result.items == [{"start": None}, {"gbk": "GBK"}]


def test_items_that_wait_for_a_batch_keep_their_provenance(serve):
    class Batcher:
        def process_item(self, item, spider=None):
            waiting.append((done := Deferred(), item))
            if len(waiting) == len(PAGES):
                for deferred, held in waiting:
                    deferred.callback(held | {"saved": True})
            return done

    class Reader:
        def process_item(self, item, spider=None):
            return {"is_right": encoding_of(item) == item["path"]}

    waiting = []
    settings = {"ITEM_PIPELINES": {Batcher: 1, Reader: 2}}
    # Newer versions of Scrapy deprecate a pipeline's Deferred.
    result = crawl(Pages, settings, plugin=True, site=serve(PAGES))
    assert result.items == [{"is_right": True}] * 3


@pytest.mark.parametrize("kind", item_classes())
def test_a_declared_field_is_filled_and_reaches_the_feed(serve, tmp_path, kind):
    feed = tmp_path / "items.json"
    crawl(
        Pages,
        {"FEEDS": {feed: {"format": "json", "mode": "create"}}},
        site=serve(PAGES),
        make=item_classes("charset_provenance")[kind],
    )
    items = json.loads(feed.read_text())
    assert sorted(item["charset_provenance"]["encoding"] for item in items) == [
        "EUC-KR",
        "GBK",
        "KOI8-R",
    ]


def test_a_dict_gets_the_key_that_the_setting_names_and_other_items_do_not_break(serve):
    settings = {"CHARSET_ITEM_FIELD": "origin"}
    assert all(
        item["origin"]["encoding"] == item["path"]
        for item in crawl(Pages, settings, site=serve(PAGES)).items
    )
    assert len(crawl(Pages, settings, site=serve(PAGES), make=item_classes()["Item"]).items) == 3


def test_provenance_does_not_leak_to_other_requests_or_items(serve):
    class Reader:
        def process_item(self, item, spider=None):
            return item | {"provenance": provenance_of(item)}

    class Chain(Spider):
        async def start(self):
            yield Request(site.url("/GBK"))
            yield {"from": "start"}

        def parse(self, response):
            assert not [key for key in response.meta if "charset" in key]
            yield Request(site.url("/binary"), self.binary)

        def binary(self, response):
            assert provenance_of(response) is None
            yield {"from": "binary"}

    site = serve(PAGES | {"/binary": Page(b"\x89PNG\r\n\x1a\n", "image/png")})
    assert [item["provenance"] for item in crawl(Chain, {"ITEM_PIPELINES": {Reader: 1}}).items] == [
        None,
        None,
    ]


@pytest.mark.parametrize("returned", [{}, None])
def test_neither_responses_nor_items_are_kept_alive(serve, returned):
    class Holding(Pages):
        def parse(self, response, path):
            gc.collect()
            alive.append(sum(reference() is not None for reference in references))
            references.append(weakref.ref(response))
            yield {"response": response}

    class Dropper:
        def process_item(self, item, spider=None):
            return copy.copy(returned)

    alive, references = [], []
    crawl(
        Holding,
        {"DOWNLOAD_DELAY": 0.06, "ITEM_PIPELINES": {Dropper: 1}, "LOG_LEVEL": "INFO"},
        site=serve(PAGES),
        repeats=5,
    )
    assert len(alive) == 15
    assert max(alive) <= 5


def test_keys_are_written_beside_their_fields_and_counted(caplog):
    class Names(Spider):
        async def start(self):
            yield {"name": "Rene\u0301e\u200b", "tags": ["a\u200b"]}
            yield {"name": "Ito", "name_key": "mine"}
            yield item_classes("name")["Item"](name="Ito")

    result = crawl(Names, {"CHARSET_KEY_FIELDS": ["name", "tags"]})
    assert [dict(item) for item in result.items] == [
        {"name": "Rene\u0301e\u200b", "name_key": "Renée", "tags": ["a\u200b"], "tags_key": ["a"]},
        {"name": "Ito", "name_key": "mine"},
        {"name": "Ito"},
    ]
    assert [
        result.stats[f"charset/keys/{name}"] for name in ("changed", "skipped", "code_point/U+200B")
    ] == [2, 2, 2]
    assert "Plain does not declare the field 'name_key'" in caplog.text


def test_the_named_field_never_overwrites_scraped_data(serve):
    items = crawl(Pages, {"CHARSET_ITEM_FIELD": "path"}, site=serve(PAGES)).items
    assert sorted(item["path"] for item in items) == ["EUC-KR", "GBK", "KOI8-R"]


@pytest.mark.parametrize("listed", [None, ["origin", "name"], {"name": "Name", "origin": "From"}])
def test_a_csv_feed_has_provenance_in_flat_columns(serve, tmp_path, listed):
    class Names(Spider):
        def parse(self, response):
            yield {"name": ["a", "b"]}

    site = serve({"/": Page("<p>CafÃ© crÃ¨me</p>".encode(), "text/html; charset==cmd")})
    feeds = {str(tmp_path / "items.csv"): {"format": "csv", "fields": listed, "mode": "append"}}
    crawl(Names, {"FEEDS": feeds, "CHARSET_ITEM_FIELD": "origin"}, start_urls=[site.url()])
    [row] = csv.DictReader((tmp_path / "items.csv").read_text("utf-8").splitlines())
    name, origin = ("Name", "From") if isinstance(listed, dict) else ("name", "origin")
    assert (row[name], row[f"{origin}_status"], row[f"{origin}_header"]) == (
        "a,b",
        "repaired",
        "'=cmd",
    )
    assert origin not in row
