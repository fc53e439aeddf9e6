"""A line of progress on standard error, for work that takes a while."""

import sys
import time

TERMINAL_SECONDS = 0.2
LOG_SECONDS = 5.0
BAR_WIDTH = 24
# A line that wraps cannot be rewritten.
LONGEST_NAME = 40


class Progress:
    """Rewritten in place on a terminal, and an occasional line anywhere else."""

    def __init__(self) -> None:
        self._in_place = sys.stderr.isatty()
        self._interval = TERMINAL_SECONDS if self._in_place else LOG_SECONDS
        self._due = time.monotonic() + self._interval
        self._width = 0

    def show(self, message: str, share: float | None = None) -> None:
        if time.monotonic() < self._due:
            return
        if share is not None:
            bar = "#" * round(share * BAR_WIDTH)
            message = f"[{bar:-<{BAR_WIDTH}}] {share:4.0%} {message[-LONGEST_NAME:]}"
        self._due = time.monotonic() + self._interval
        self.clear()
        print(message, end="" if self._in_place else "\n", file=sys.stderr, flush=True)
        self._width = len(message) * self._in_place

    def clear(self) -> None:
        if self._width:
            print("\r", " " * self._width, "\r", sep="", end="", file=sys.stderr, flush=True)
            self._width = 0
