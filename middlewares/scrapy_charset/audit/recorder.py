"""Count resolutions in memory, and write them to the store from a thread of their own."""

import logging
import threading
import uuid
from collections import Counter
from datetime import UTC, datetime
from functools import partial
from itertools import count, islice

from scrapy_charset.audit.background import BackgroundWriter
from scrapy_charset.audit.examples import example_of
from scrapy_charset.audit.store.location import open_store
from scrapy_charset.audit.store.records import (
    ASCII,
    MOST_EXAMPLES,
    MOST_PATTERNS,
    Batch,
    Outcome,
    Pattern,
    StoreUnavailable,
    Tally,
    retry_while_locked,
)
from scrapy_charset.provenance import Provenance, Source
from scrapy_charset.resolution import Resolution

logger = logging.getLogger(__name__)

# Short transactions let other writers in.
BATCH_ROWS = 2_000
LONGEST_LABEL = 80
# The store applies the caps too, so a broad crawl may forget what it has seen.
MOST_REMEMBERED = 100_000
LOCAL_HOST = "(local)"

_OUTCOMES = {False: Outcome.RIGHT, None: Outcome.GUESSED, True: Outcome.GARBLED}


def new_run_name() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}-{uuid.uuid4().hex[:4]}"


def pattern_of(provenance: Provenance) -> Pattern:
    return Pattern(
        provenance.header.raw[:LONGEST_LABEL] if provenance.header else "",
        provenance.meta.raw[:LONGEST_LABEL] if provenance.meta else "",
        ASCII if provenance.source is Source.DEFAULT else str(provenance.encoding),
        " ".join(provenance.findings),
        provenance.status,
        _OUTCOMES[provenance.browser_garbles],
    )


def examples_wanted(pattern: Pattern) -> int:
    """A sample of Scrapy's guess takes a run of its slow detector, so one has to do."""
    return 1 if pattern.stock == Outcome.GUESSED else MOST_EXAMPLES


class Recorder(BackgroundWriter):
    def __init__(self, location: str, run: str | None = None) -> None:
        self._store = open_store(location)
        try:
            self._store.check()
        except StoreUnavailable as error:
            logger.debug("The audit store is not ready: %s", error)
        self._writer = uuid.uuid4().hex
        self._started = datetime.now(UTC).isoformat(timespec="microseconds")
        self.run = run or new_run_name()
        self._examples_taken: dict[tuple[str, Pattern], int] = {}
        self._patterns_of_host: Counter[str] = Counter()
        self._pending: dict[tuple[str, Pattern], Tally] = {}
        self._numbers = count()
        # The first batch is empty, so that a run with no pages is recorded too.
        self._unwritten: Batch | None = self._next_batch()
        self._lock = threading.Lock()
        super().__init__("the audit store")

    def record(self, host: str, url: str, body: bytes, resolution: Resolution) -> None:
        key = self._key(host, pattern_of(resolution.provenance))
        self._add(key, example_of(url, body, resolution) if self._wants_example(key) else None)

    def record_example(self, host: str, pattern: Pattern, example: str | None) -> None:
        """For a page that was resolved in another process."""
        key = self._key(host, pattern)
        self._add(key, example if example and self._wants_example(key) else None)

    def _unwritten_pages(self) -> int:
        with self._lock:
            batch = self._unwritten
            tallies = [*self._pending.values(), *(batch.tallies.values() if batch else ())]
        return sum(tally.responses for tally in tallies)

    def _key(self, host: str, pattern: Pattern) -> tuple[str, Pattern]:
        key = (host or LOCAL_HOST, pattern)
        if key not in self._examples_taken:
            if len(self._examples_taken) >= MOST_REMEMBERED:
                self._examples_taken.clear()
                self._patterns_of_host.clear()
            if self._patterns_of_host[host] >= MOST_PATTERNS:
                key = (key[0], pattern.without_labels())
            self._patterns_of_host[host] += 1
            self._examples_taken.setdefault(key, 0)
        return key

    def _wants_example(self, key: tuple[str, Pattern]) -> bool:
        return self._examples_taken[key] < examples_wanted(key[1])

    def _add(self, key: tuple[str, Pattern], example: str | None) -> None:
        with self._lock:
            tally = self._pending.get(key) or self._pending.setdefault(key, Tally())
            tally.responses += 1
            if example and len(tally.examples) < MOST_EXAMPLES:
                tally.examples.append(example)
                self._examples_taken[key] += 1

    def _next_batch(self) -> Batch:
        tallies = {key: self._pending.pop(key) for key in list(islice(self._pending, BATCH_ROWS))}
        return Batch(self.run, self._started, self._writer, next(self._numbers), tallies)

    def _write(self) -> None:
        for _ in range(len(self._pending) // BATCH_ROWS + 2):
            if self._unwritten is None and self._pending:
                with self._lock:
                    self._unwritten = self._next_batch()
            if self._unwritten and not self._is_abandoned:
                retry_while_locked(
                    partial(self._store.write, self._unwritten), lambda: self._is_abandoned
                )
                self._unwritten = None
