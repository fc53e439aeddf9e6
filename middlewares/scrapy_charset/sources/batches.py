"""Share sources out among other processes, and give their results in the order of the sources."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice

from scrapy_charset.sources.files import ARCHIVES, bodies_in, kind_by_name, kind_of, opened
from scrapy_charset.sources.judging import judge, judge_batch
from scrapy_charset.sources.results import Result, Task
from scrapy_charset.sources.source import Body, File, Input, Problem

BATCH_SOURCES = 64
BATCH_BYTES = 2 * 1024 * 1024
# Starting processes costs more than judging this many batches does.
BATCHES_WORTH_A_POOL = 6
BATCHES_AHEAD_PER_JOB = 2
# A larger table stays in the main process, which shows its progress and streams its changes.
LARGEST_SHARED_FILE = 64 * 1024 * 1024

Batch = list[Input]
Outcome = Callable[[], Iterable[Result]]


def judge_on_all_cores(sources: Iterable[Input], task: Task, jobs: int) -> Iterator[Result]:
    batches = batches_of(chain.from_iterable(map(_records_of, sources)))
    first = list(islice(batches, BATCHES_WORTH_A_POOL))
    is_large = len(first) == BATCHES_WORTH_A_POOL or sum(map(_is_large, first)) > 1
    batches = chain(iter(first), batches)
    del first
    if jobs == 1 or not is_large:
        yield from judge(chain.from_iterable(batches), task)
        return
    from concurrent.futures import BrokenExecutor, Future  # slow to import

    from scrapy_charset.sources.pool import Pool, kill_workers

    pool, spare = Pool(jobs), Pool(1)

    def start(batch: Batch) -> Outcome:
        if is_pipe(batch[0]) or _size_of(batch[0]) > LARGEST_SHARED_FILE:
            return lambda: judge(batch, task)
        return partial(results_of, pool.submit(judge_batch, batch, task), batch)

    def results_of(future: Future[list[Result]], batch: Batch) -> Iterable[Result]:
        return chain.from_iterable(map(alone, batch)) if future.exception() else future.result()

    def alone(source: Input) -> list[Result]:
        """A batch that has failed is done again one by one, which shows what it failed on."""
        try:
            return spare.submit(judge_batch, [source], task).result()
        except BrokenExecutor:
            return [Problem(source.name, "its process was killed, perhaps for lack of memory")]
        except MemoryError as error:
            return [Problem.of(source.name, error)]

    try:
        yield from in_order(map(start, batches), lambda: BATCHES_AHEAD_PER_JOB * jobs)
        pool.shutdown()
        spare.shutdown()
    finally:
        kill_workers()


def in_order(started: Iterable[Outcome], most_ahead: Callable[[], int]) -> Iterator[Result]:
    """Only a few batches are under way at once, which keeps memory flat."""
    under_way: deque[Outcome] = deque()
    for outcome in started:
        under_way.append(outcome)
        if len(under_way) > most_ahead():
            yield from under_way.popleft()()
    while under_way:
        yield from under_way.popleft()()


def batches_of(sources: Iterable[Input]) -> Iterator[Batch]:
    """A large source, or a pipe, is a batch by itself."""
    batch: Batch = []
    size = 0
    for source in sources:
        own = BATCH_BYTES if is_pipe(source) else _size_of(source)
        if batch and own >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(source)
        size += own
        if len(batch) >= BATCH_SOURCES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def is_pipe(source: Input) -> bool:
    """Only this process can read it."""
    return isinstance(source, File) and source.size is None


def _is_large(batch: Batch) -> bool:
    return _size_of(batch[0]) >= BATCH_BYTES


def _size_of(source: Input) -> int:
    if isinstance(source, File):
        return source.size or 0
    return len(source.data) if isinstance(source, Body) else 0


def _records_of(source: Input) -> Iterator[Input]:
    """An archive is read here, so that all cores can work on its records."""
    if not isinstance(source, File) or (source.path and kind_by_name(source.name) not in ARCHIVES):
        yield source
        return
    try:
        with opened(source) as stream:
            if (kind := kind_of(source, stream)) in ARCHIVES:
                yield from bodies_in(source, kind, stream)
            else:
                yield source
    except Exception as error:
        yield Problem.of(source.name, error)
