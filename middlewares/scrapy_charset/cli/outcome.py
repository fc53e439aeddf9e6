"""How a command ends."""

import sys
from enum import IntEnum

from scrapy_charset.safe_text import printable


class Exit(IntEnum):
    OK = 0
    FOUND = 1  # lost documents, or what --fail-on names
    USAGE = 2
    INCOMPLETE = 3  # something could not be read or written, and the rest was done
    INTERRUPTED = 130
    BROKEN_PIPE = 141


class UsageError(Exception):
    """Nothing was done, and the message says why."""


def complain(message: str) -> None:
    print(printable(f"scrapy-charset: {message}"), file=sys.stderr)
