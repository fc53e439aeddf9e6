"""Mend the parts of one table on all cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from operator import call
from typing import TypeVar

from scrapy_charset.sources.source import SourceError

# Starting processes costs more than mending fewer parts does.
PARTS_WORTH_A_POOL = 3
PARTS_AHEAD_PER_JOB = 2

T = TypeVar("T")


def shared_out(parts: Iterable[Callable[[], T]], jobs: int) -> Iterator[T]:
    """The results, in order. Only a few parts are under way at once, which keeps memory flat."""
    parts = iter(parts)
    first = list(islice(parts, PARTS_WORTH_A_POOL if jobs > 1 else 0))
    is_large, parts = len(first) == PARTS_WORTH_A_POOL, chain(iter(first), parts)
    del first
    if is_large:
        from multiprocessing import parent_process  # slow to import

        # A worker's table is one of many, and the other cores have their own.
        if not parent_process():
            return _in_a_pool(parts, jobs)
    return map(call, parts)


def _in_a_pool(parts: Iterator[Callable[[], T]], jobs: int) -> Iterator[T]:
    from concurrent.futures import BrokenExecutor
    from multiprocessing import active_children

    from scrapy_charset.sources.pool import Pool

    pool, others = Pool(jobs), set(active_children())
    try:
        under_way = deque(map(pool.submit, islice(parts, PARTS_AHEAD_PER_JOB * jobs)))
        while under_way:
            result = under_way.popleft().result()
            under_way.extend(map(pool.submit, islice(parts, 1)))
            yield result
        pool.shutdown()
    except BrokenExecutor:
        raise SourceError("a process was killed, perhaps for lack of memory") from None
    finally:
        for process in set(active_children()) - others:
            process.kill()
            process.join()
