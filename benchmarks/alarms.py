"""How often a comparison raises a false alarm, and how often it sees a true change."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from benchmarks.tables import show
from scrapy_charset.audit.report.comparison import Direction, compare
from scrapy_charset.audit.report.summary import Domain, Entry
from scrapy_charset.audit.store.records import Pattern

PATTERNS = (
    Pattern("latin1", "", "GBK", "header-wrong", "clean", "garbled"),
    Pattern("utf-8", "", "UTF-8", "unreadable", "lost", "right"),
    Pattern("utf-8", "", "UTF-8", "", "clean", "right"),
)


class Nights(NamedTuple):
    any_trend: int
    worse: int
    change_seen: int


def nights_with_a_trend(domains: int, nights: int, seed: int = 1) -> Nights:
    """Each domain keeps its rates, and each night draws new pages: about 5 to 5,000.

    Beside them, one more domain goes from a rate of 3 garbled pages in 40 to a rate of 36.
    """
    rng = np.random.default_rng(seed)
    sizes = np.exp(rng.uniform(np.log(5), np.log(5000), domains))
    rates = rng.dirichlet((0.3, 0.1, 2), domains)

    def domain(name: str, counts: list[int]) -> Domain:
        pairs = zip(PATTERNS, counts, strict=True)
        return Domain(name, [Entry(name, pattern, pages, "") for pattern, pages in pairs if pages])

    def crawl() -> list[Domain]:
        counts = rng.multinomial(rng.poisson(sizes) + 1, rates).tolist()
        return [domain(str(number), row) for number, row in enumerate(counts)]

    any_trend = worse = seen = 0
    for before, after in pairwise(crawl() for _ in range(nights + 1)):
        old, new = (
            domain("broken", rng.multinomial(40, (n / 40, 0, 1 - n / 40)).tolist()) for n in (3, 36)
        )
        trends = compare({d.name: d for d in (*before, old)}, [*after, new]).trends
        false = [trend for trend in trends if trend.domain != "broken"]
        any_trend += bool(false)
        worse += any(trend.direction is Direction.WORSE for trend in false)
        seen += len(trends) > len(false)
    return Nights(any_trend, worse, seen)


def alarms() -> None:
    show(
        ["Of 400 nights", "a false trend", "a false `worse`", "the true change seen"],
        ([f"{count:,} domains", *nights_with_a_trend(count, 400)] for count in (10, 10_000)),
    )
