import pytest

from crawler.demo_site.hosts import page
from tests.audit.stores import HONEST, HOSTILE_LABELS, LYING, record


@pytest.fixture
def store(tmp_path):
    pages = [
        (f"http://{host}/{n}", LYING)
        for host in ("www.shop.co.uk", "m.shop.co.uk")
        for n in range(2)
    ]
    pages += [("http://news.example.com/", HONEST)] * 9 + [("http://blog.example.com/", LYING)]
    pages += [("http://old.example.org/", page("ru", "KOI8-R", "our-default"))]
    record(tmp_path / "audit.db", pages, "monday")
    return tmp_path / "audit.db"


@pytest.fixture
def hostile_store(tmp_path):
    sample = page("ru", "windows-1251", "latin1")
    sample = type(sample)(
        sample.body.replace(b"<title>", b"<title>&lt;b&gt;\x1b[2J"), sample.content_type
    )
    pages = [("http://evil.example/", page("de", "UTF-8", label)) for label in HOSTILE_LABELS]
    record(
        tmp_path / "hostile.db",
        [*pages, ('javascript://=evil.example/"><script>alert(1)</script>', sample)],
    )
    return tmp_path / "hostile.db"
