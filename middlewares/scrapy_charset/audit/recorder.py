"""Count resolutions in memory, and write them to the store from a thread of their own."""

import logging
import threading
import uuid
from collections import Counter, defaultdict, deque
from datetime import UTC, datetime
from functools import partial
from itertools import count, islice

from scrapy_charset.audit.background import BackgroundWriter
from scrapy_charset.audit.examples import address_of, example_of, has_samples, is_wrongly_forced
from scrapy_charset.audit.store.location import open_store
from scrapy_charset.audit.store.records import (
    ASCII,
    LOCAL_HOST,
    MOST_EXAMPLES,
    MOST_PATTERNS,
    UNANSWERED,
    Batch,
    Outcome,
    Pages,
    Pattern,
    StoreUnavailable,
    retry_while_locked,
)
from scrapy_charset.masking import safe_url
from scrapy_charset.provenance import Finding, Provenance, Source, Status
from scrapy_charset.resolution import Resolution
from scrapy_charset.safe_text import printable

logger = logging.getLogger(__name__)

# Short transactions let other writers in.
BATCH_ROWS = 2_000
LONGEST_LABEL = 80
# The store applies the caps too, so a broad crawl may forget what it has seen.
MOST_REMEMBERED = 100_000
# Bodies wait for their samples to be taken. Past this, later pages are the examples.
MOST_UNSAMPLED_BYTES = 32 * 1024 * 1024

_OUTCOMES = {False: Outcome.RIGHT, None: Outcome.GUESSED, True: Outcome.GARBLED}
_BINARY = Pattern("", "", "", "", Status.BINARY, "")

_Key = tuple[str, Pattern]


def new_run_name() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}-{uuid.uuid4().hex[:4]}"


def pattern_of(provenance: Provenance) -> Pattern:
    if provenance.status is Status.BINARY:
        return _BINARY
    return Pattern(
        provenance.header.raw[:LONGEST_LABEL] if provenance.header else "",
        provenance.meta.raw[:LONGEST_LABEL] if provenance.meta else "",
        ASCII if provenance.source is Source.DEFAULT else str(provenance.encoding),
        " ".join(provenance.findings),
        provenance.status,
        Outcome.UNKNOWN if is_wrongly_forced(provenance) else _OUTCOMES[provenance.browser_garbles],
    )


def unanswered_pattern(http_status: int) -> Pattern:
    return Pattern(f"HTTP {http_status}", "", "", "", UNANSWERED, "")


def examples_wanted(pattern: Pattern) -> int:
    """A sample of Scrapy's guess takes a run of its slow detector, so one has to do."""
    needs_a_look = pattern.status == Status.LOST or Finding.UNSURE in pattern.findings
    return 1 if pattern.stock == Outcome.GUESSED and not needs_a_look else MOST_EXAMPLES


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
        self._examples_wanted: dict[_Key, int] = {}
        self._patterns_of_host: Counter[str] = Counter()
        self._pending: defaultdict[_Key, Pages] = defaultdict(Pages)
        self._unsampled: deque[tuple[_Key, str, bytes, Resolution]] = deque()
        self._unsampled_bytes = 0
        self._numbers = count()
        # The first batch is empty, so that a run with no pages is recorded too.
        self._unwritten: Batch | None = self._next_batch()
        self._lock = threading.Lock()
        super().__init__("the audit store")

    def record(self, host: str, url: str, body: bytes, resolution: Resolution) -> None:
        """Also for a body that claims to be text, and is binary."""
        key = self._count(host, pattern_of(resolution.provenance))
        if not self._examples_wanted[key]:
            return
        if not has_samples(resolution.provenance):
            self._keep(key, address_of(url))
        elif self._unsampled_bytes < MOST_UNSAMPLED_BYTES:
            self._examples_wanted[key] -= 1
            with self._lock:
                self._unsampled.append((key, url, body, resolution))
                self._unsampled_bytes += len(body)

    def record_example(self, host: str, pattern: Pattern, example: str | None) -> None:
        """For a page that was resolved in another process."""
        key = self._count(host, pattern)
        if example and self._examples_wanted[key]:
            self._keep(key, example)

    def record_unanswered(self, host: str, url: str, http_status: int) -> None:
        self.record_example(host, unanswered_pattern(http_status), address_of(url))

    def _unwritten_pages(self) -> int:
        with self._lock:
            batch = self._unwritten
            counts = [*self._pending.values(), *(batch.counts.values() if batch else ())]
        return sum(pages.responses for pages in counts)

    def _count(self, host: str, pattern: Pattern) -> _Key:
        key = (host or LOCAL_HOST, pattern)
        if key not in self._examples_wanted:
            if len(self._examples_wanted) >= MOST_REMEMBERED:
                self._examples_wanted.clear()
                self._patterns_of_host.clear()
            if self._patterns_of_host[host] >= MOST_PATTERNS:
                key = (key[0], pattern.without_labels())
            self._patterns_of_host[host] += 1
            self._examples_wanted.setdefault(key, examples_wanted(pattern))
        with self._lock:
            self._pending[key].responses += 1
        return key

    def _keep(self, key: _Key, example: str) -> None:
        self._examples_wanted[key] -= 1
        self._add_example(key, example)

    def _add_example(self, key: _Key, example: str) -> None:
        with self._lock:
            if len(examples := self._pending[key].examples) < MOST_EXAMPLES:
                examples.append(example)

    def _take_samples(self) -> None:
        """Here and not in record(), because on a large page it would hold up the crawl."""
        for _ in range(len(self._unsampled)):
            with self._lock:
                key, url, body, resolution = self._unsampled.popleft()
                self._unsampled_bytes -= len(body)
            try:
                example = example_of(url, body, resolution)
            except BaseException:  # a panic in frostwork is no Exception
                logger.exception("Could not take a sample of %s", printable(safe_url(url)))
                example = address_of(url)
            self._add_example(key, example)

    def _next_batch(self) -> Batch:
        counts = {key: self._pending.pop(key) for key in list(islice(self._pending, BATCH_ROWS))}
        return Batch(self.run, self._started, self._writer, next(self._numbers), counts)

    def _write(self) -> None:
        self._write_pending()  # first, because Ctrl-C leaves little time
        self._take_samples()
        self._write_pending()

    def _write_pending(self) -> None:
        for _ in range(len(self._pending) // BATCH_ROWS + 2):
            if self._unwritten is None and self._pending:
                with self._lock:
                    self._unwritten = self._next_batch()
            if self._unwritten and not self._is_abandoned:
                retry_while_locked(
                    partial(self._store.write, self._unwritten), self._is_out_of_time
                )
                self._unwritten = None
