"""CHARSET_LOG: a line for each page that was repaired, lost, unsure, binary or wrongly labelled."""

import json
import os
import sys
import time
from collections import deque
from functools import lru_cache
from io import FileIO
from pathlib import Path

from scrapy_charset.audit.background import BackgroundWriter
from scrapy_charset.masking import masked, without_credentials
from scrapy_charset.provenance import WRONG_LABELS, Finding, Provenance, Status

# While the disk is full. Later lines are only counted.
MOST_WAITING = 100_000
BATCH_LINES = 1_000

_WORTH_A_LINE = WRONG_LABELS | {Finding.UNSURE}


def check_log(path: Path, store: str | None) -> None:
    """Raise ValueError if lines cannot go there, or would spoil another kind of file."""
    if store and path.resolve() == Path(store).expanduser().resolve():
        raise ValueError(f"{path} is the audit store")
    if path.is_dir():
        raise ValueError(f"{path} is a folder")
    if not (parent := next(p for p in path.absolute().parents if p.exists())).is_dir():
        raise ValueError(f"{parent} is not a folder")
    if not os.access(path if path.exists() else parent, os.W_OK):
        raise ValueError(f"there is no permission to write {path}")
    if path.is_file():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            start = file.read(4096).lstrip()
        if start and not start.startswith("{"):
            raise ValueError(f"{path} exists, and is not a JSON Lines file")


class PageLog(BackgroundWriter):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._waiting: deque[tuple[str, int, str, Provenance, str | None]] = deque()
        self._lines: list[str] = []
        self._left_out = 0
        super().__init__("the page log")

    def note(self, url: str, action: str, provenance: Provenance, cause: str | None = None) -> None:
        """`cause` says why a response that claims to be text is binary."""
        if provenance.status is Status.CLEAN and _WORTH_A_LINE.isdisjoint(provenance.findings):
            return
        if len(self._waiting) < MOST_WAITING:
            self._waiting.append((url, int(time.time()), action, provenance, cause))
        else:
            self._left_out += 1

    def _unwritten_pages(self) -> int:
        return len(self._waiting) + len(self._lines) + self._left_out

    def _write(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # Opened anew each time, so that the log can be rotated.
        with FileIO(self._path, "a+", opener=_for_owner_only) as file:
            for _ in range(len(self._waiting) // BATCH_LINES + 2):
                while self._waiting and len(self._lines) < BATCH_LINES:
                    self._lines.append(_line(*self._waiting.popleft()))
                if self._lines:
                    _append(file, "".join(self._lines).encode())
                    self._lines = []


def _for_owner_only(path: str, flags: int) -> int:
    """A URL's query can hold secrets."""
    return os.open(path, flags, 0o600)


def _line(url: str, seconds: int, action: str, provenance: Provenance, cause: str | None) -> str:
    why = f'"cause": {json.dumps(cause)}, ' if cause else ""
    return (
        f'{{"url": {json.dumps(without_credentials(url))}, "time": "{_time(seconds)}", '
        f'"action": "{action}", {why}{_keys(provenance)}\n'
    )


@lru_cache(maxsize=1)
def _time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


@lru_cache(maxsize=256)
def _keys(provenance: Provenance) -> str:
    record = provenance.to_dict()
    for repair in record["repairs"]:
        repair |= {"before": masked(repair["before"]), "after": masked(repair["after"])}
    return json.dumps(record)[1:]


def _append(file: FileIO, lines: bytes) -> None:
    """All of the lines or none, and never joined to a line that a killed process left open."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)  # until the file is closed
    if size := os.fstat(file.fileno()).st_size:
        file.seek(size - 1)
        lines = lines if file.read(1) == b"\n" else b"\n" + lines
    try:
        while lines:
            lines = lines[file.write(lines) :]
    except OSError:
        if os.fstat(file.fileno()).st_size > size:
            file.truncate(size)
        raise
