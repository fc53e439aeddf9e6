"""What an audit store holds, whatever its kind. docs/audit.md describes the formats."""

import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol, TypeVar

from scrapy_charset.provenance import Status

FORMAT_VERSION = 1
# For each host in each run. Past this, new patterns lose their labels and keep their counts.
MOST_PATTERNS = 32
MOST_EXAMPLES = 3
OTHER_LABELS = "(other)"
ASCII = "ASCII"
LOCAL_HOST = "(local)"
LOCK_SECONDS = 20
# The status of an answer such as 503, which says nothing of the page that was asked for.
UNANSWERED = "unanswered"

T = TypeVar("T")


class StoreError(Exception):
    """The store is not one that this version can use."""


class StoreUnavailable(StoreError):
    """The store cannot be reached or written now, and may be later."""


class StoreLocked(StoreUnavailable):
    """Another program is using the store."""


class Outcome(StrEnum):
    """What stock Scrapy makes of a page."""

    RIGHT = "right"
    GUESSED = "guessed"
    GARBLED = "garbled"
    UNKNOWN = "unknown"  # the user forced an encoding that does not fit


class Pattern(NamedTuple):
    """A way in which pages are served. An absent label is ""; `findings` is space-separated."""

    header: str
    meta: str
    encoding: str
    findings: str
    status: str
    stock: str

    @property
    def is_unread(self) -> bool:
        """Such responses are no pages. They are stored apart, where older releases do not look."""
        return self.status in (Status.BINARY, UNANSWERED)

    @property
    def is_wrongly_forced(self) -> bool:
        """Then `encoding` is the one that was forced, and the true one is not known."""
        return self.stock == Outcome.UNKNOWN

    def without_labels(self) -> "Pattern":
        return self._replace(header=self.header and OTHER_LABELS, meta=self.meta and OTHER_LABELS)


@dataclass(slots=True)
class Pages:
    """Each example is one line of JSON, with at least the keys url, scrapy and resolved."""

    responses: int = 0
    examples: list[str] = field(default_factory=list)


class Batch(NamedTuple):
    """A writer numbers its batches upwards, so that a store can tell one that is sent again."""

    run: str
    started: str
    writer: str
    number: int
    counts: dict[tuple[str, Pattern], Pages]


# run, host, the fields of a Pattern, responses, and the examples as lines.
Row = tuple[str, str, str, str, str, str, str, str, int, str]


class Store(Protocol):
    # What to call it in messages, and what tells two spellings of one store apart from two stores.
    name: str
    identity: str

    def check(self) -> None:
        """Raise StoreError if something else is in its place. Never waits on a network."""

    def create(self) -> None:
        """Make the store unless it is there. Raise StoreError if it cannot be written."""

    def write(self, batch: Batch) -> None: ...

    def runs(self) -> dict[str, str]:
        """Each run's name, and when it started."""

    def full_runs(self) -> set[str]:
        """Those that count unsure pages and unread responses, as releases before 0.3.0 did not."""

    def hosts(self) -> Iterable[str]: ...

    def rows(self, run: str, hosts: Collection[str] | None = None) -> list[Row]: ...


def retry_while_locked(
    operation: Callable[[], T], is_out_of_time: Callable[[], bool] = lambda: False
) -> T:
    """Wait for a lock here, because Ctrl-C cannot interrupt a wait inside SQLite."""
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            return operation()
        except StoreLocked:
            if time.monotonic() > deadline or is_out_of_time():
                raise


def check_version(name: str, version: int) -> None:
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{name} has format version {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade scrapy-charset"
        )
