"""Writing from a thread of its own, so that a slow or failing disk never holds up a crawl."""

import logging
import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from scrapy_charset.audit.store.records import LOCK_SECONDS, StoreError
from scrapy_charset.safe_text import printable

logger = logging.getLogger(__name__)

# The most that a killed process loses.
FLUSH_SECONDS = 2.0
# How long a last write may take after Ctrl-C.
HURRIED_SECONDS = 0.4
_POLL_SECONDS = 0.05


class BackgroundWriter(ABC):
    """A write that fails is logged once and tried again; what it held waits in memory."""

    def __init__(self, target: str) -> None:
        self._target = target
        self._is_failing = False
        self._is_abandoned = False
        self._deadline = math.inf
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_writing, name=target, daemon=True)
        self._thread.start()

    @abstractmethod
    def _write(self) -> None: ...

    @abstractmethod
    def _unwritten_pages(self) -> int: ...

    def close(self, is_hurried: Callable[[], bool] = lambda: False) -> int:
        """Write what is left, and return how many pages could not be written."""
        self._deadline = min(self._deadline, time.monotonic() + LOCK_SECONDS)
        self._closing.set()
        try:
            while self._thread.is_alive() and not is_hurried():
                self._thread.join(_POLL_SECONDS)
        finally:  # Ctrl-C may come while we wait
            self._thread.join(0 if self._is_abandoned else HURRIED_SECONDS)
            was_closed, self._is_abandoned = self._is_abandoned, True
            if (unwritten := self._unwritten_pages()) and not was_closed:
                logger.error("Pages not written to %s: %d", self._target, unwritten)
        return unwritten

    def _is_out_of_time(self) -> bool:
        """The write that is under way and the last one share one wait for a lock."""
        return self._is_abandoned or time.monotonic() > self._deadline

    def _keep_writing(self) -> None:
        self._flush()
        while not self._closing.wait(FLUSH_SECONDS):
            self._flush()
        self._flush()

    def _flush(self) -> None:
        try:
            self._write()
        except (StoreError, OSError) as error:
            if not (self._is_failing or self._is_abandoned):
                reason = printable(str(error))
                logger.error("Cannot write %s, and will keep trying: %s", self._target, reason)
            self._is_failing = True
        else:
            if self._is_failing:
                logger.info("Can write %s again", self._target)
            self._is_failing = False
