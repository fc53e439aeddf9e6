"""Whether a share of pages has changed by more than chance: Fisher's exact test."""

from collections.abc import Iterable
from functools import lru_cache
from math import exp, lgamma
from typing import NamedTuple

# The chance of any trend at all, on a night when no domain has changed, is below this.
FALSE_ALARMS = 0.05


class Shares(NamedTuple):
    bad_before: int
    pages_before: int
    bad_after: int
    pages_after: int

    @property
    def has_risen(self) -> bool:
        return self.bad_after * self.pages_before > self.bad_before * self.pages_after


def threshold_for(tests: Iterable[Shares]) -> float:
    """Bonferroni's correction, for both directions of each test that could show anything."""
    possible = sum(0 < t.bad_before + t.bad_after < t.pages_before + t.pages_after for t in tests)
    return FALSE_ALARMS / (2 * max(possible, 1))


@lru_cache(maxsize=16384)
def is_beyond_chance(shares: Shares, threshold: float) -> bool:
    """Whether the bad pages of both runs, dealt out at random, would rarely fall so unevenly."""
    few, other_pages, many, pages = shares if shares.has_risen else (*shares[2:], *shares[:2])
    term = exp(
        _log_ways(pages, many)
        + _log_ways(other_pages, few)
        - _log_ways(pages + other_pages, many + few)
    )
    total = term
    while total <= threshold and few and many < pages and term > total * 1e-9:
        term *= (pages - many) * few / ((many + 1) * (other_pages - few + 1))
        total += term
        few, many = few - 1, many + 1
    return total <= threshold


def _log_ways(pages: int, chosen: int) -> float:
    return lgamma(pages + 1) - lgamma(chosen + 1) - lgamma(pages - chosen + 1)
