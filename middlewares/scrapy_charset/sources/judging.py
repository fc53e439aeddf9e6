"""Judge a stream of documents in order, on all cores once there is enough of it."""

import os
import signal
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from urllib.parse import urlsplit

from scrapy_charset.audit.examples import example_of
from scrapy_charset.audit.recorder import examples_wanted, pattern_of
from scrapy_charset.audit.store.records import Pattern
from scrapy_charset.keys import invisible_characters
from scrapy_charset.options import Options
from scrapy_charset.provenance import Provenance, Status
from scrapy_charset.resolution import Resolution, read_content_type, resolve
from scrapy_charset.sources.copies import write_copy
from scrapy_charset.sources.source import Problem, Source

BATCH_DOCUMENTS = 64
BATCH_BYTES = 2 * 1024 * 1024
# Starting processes costs more than judging this many batches does.
BATCHES_WORTH_A_POOL = 6
BATCHES_AHEAD_PER_JOB = 2


@dataclass(frozen=True, slots=True)
class Task:
    options: Options
    out: Path | None
    is_audited: bool


@dataclass(frozen=True, slots=True)
class Judgement:
    name: str
    provenance: Provenance
    is_nfc: bool
    invisible: dict[str, int]
    audit: tuple[str, Pattern, str | None] | None


Result = Judgement | Problem
Batch = list[Source | Problem]


def judge_all(
    sources: Iterable[Source | Problem], task: Task, jobs: int | None
) -> Iterator[Result]:
    batches = _batches(sources)
    first = list(islice(batches, BATCHES_WORTH_A_POOL))
    is_large = len(first) == BATCHES_WORTH_A_POOL
    batches = chain(iter(first), batches)
    del first
    jobs = jobs or (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    if jobs == 1 or not is_large:
        for batch in batches:
            yield from _judge_batch(batch, task)
        return
    from concurrent.futures import ProcessPoolExecutor  # slow to import

    # Ctrl-C reaches the workers too; only this process should answer it.
    with ProcessPoolExecutor(
        jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    ) as pool:
        # Only a few batches are under way at once, which keeps memory flat.
        under_way: deque[Future[list[Result]]] = deque()
        for batch in batches:
            under_way.append(pool.submit(_judge_batch, batch, task))
            if len(under_way) > BATCHES_AHEAD_PER_JOB * jobs:
                yield from under_way.popleft().result()
        while under_way:
            yield from under_way.popleft().result()


def _batches(sources: Iterable[Source | Problem]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for source in sources:
        batch.append(source)
        size += source.size if isinstance(source, Source) else 0
        if len(batch) >= BATCH_DOCUMENTS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _judge_batch(batch: Batch, task: Task) -> list[Result]:
    results: list[Result] = []
    examples: Counter[tuple[str, Pattern]] = Counter()
    for source in batch:
        results += [source] if isinstance(source, Problem) else _judge(source, task, examples)
    return results


def _judge(source: Source, task: Task, examples: Counter[tuple[str, Pattern]]) -> Iterator[Result]:
    try:
        body = source.file.read_bytes() if source.file else source.body
    except OSError as error:
        yield Problem.of(source.name, error)
        return
    resolution = resolve(body, source.content_type, source.url, options=task.options)
    text, is_text = resolution.text, resolution.provenance.status is not Status.BINARY
    audit = (
        _for_audit(source, body, resolution, examples)
        if task.is_audited and is_text and body
        else None
    )
    is_nfc = text.isascii() or unicodedata.is_normalized("NFC", text)
    yield Judgement(source.name, resolution.provenance, is_nfc, invisible_characters(text), audit)
    if task.out and is_text:
        try:
            write_copy(
                task.out, source.copy_path, text, read_content_type(source.content_type).media_type
            )
        except OSError as error:
            yield Problem(source.name, f"no copy was written: {error}")


def _for_audit(
    source: Source, body: bytes, resolution: Resolution, examples: Counter[tuple[str, Pattern]]
) -> tuple[str, Pattern, str | None]:
    try:
        host = urlsplit(source.url or "").hostname or ""
    except ValueError:
        host = ""
    pattern = pattern_of(resolution.provenance)
    examples[host, pattern] += 1
    if examples[host, pattern] > examples_wanted(pattern):
        return host, pattern, None
    url = source.url or (source.file.absolute().as_uri() if source.file else "")
    return host, pattern, example_of(url, body, resolution)
