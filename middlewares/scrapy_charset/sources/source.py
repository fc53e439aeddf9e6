"""Something to judge, or the reason why it could not be read."""

from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple, Protocol
from urllib.parse import unquote, urlsplit

# A document, or a table's row, is held in memory several times over while it is judged.
LARGEST_DOCUMENT = 256 * 1024 * 1024
TOO_LARGE = f"larger than the limit of {LARGEST_DOCUMENT >> 20} MiB"
LONGEST_NAME = 80


class SourceError(Exception):
    """An input cannot be read, or the work cannot go on. The message says why."""


class Capture(NamedTuple):
    """What finds a record of an archive again."""

    url: str
    record_id: str | None
    date: str | None
    offset: int


@dataclass(frozen=True, slots=True)
class Body:
    """A document in memory. `packing` says why it may still be compressed."""

    name: str
    copy_path: PurePath
    data: bytes
    content_type: tuple[str, ...] = ()
    url: str | None = None
    capture: Capture | None = None
    is_truncated: bool = False
    packing: str | None = None


@dataclass(frozen=True, slots=True)
class File:
    """It is read by whichever process judges it. A pipe has no `size`, and stdin no `path`."""

    name: str
    copy_path: PurePath
    path: Path | None
    size: int | None

    @property
    def uri(self) -> str | None:
        return self.path.as_uri() if self.path else None


@dataclass(frozen=True, slots=True)
class Problem:
    """One that `is_remark` needs saying, but leaves no work undone."""

    name: str
    reason: str
    is_remark: bool = False

    @classmethod
    def of(cls, name: str, error: BaseException) -> "Problem":
        if isinstance(error, MemoryError):
            return cls(name, "there is not enough memory for it")
        return cls(name, getattr(error, "strerror", None) or str(error) or type(error).__name__)


Input = Body | File | Problem


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def read_body(stream: Readable) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(1 << 20):
        chunks.append(chunk)
        if (size := size + len(chunk)) > LARGEST_DOCUMENT:
            raise SourceError(TOO_LARGE)
    return b"".join(chunks)


def copy_path_of(url: str, prefix: str = "") -> PurePath:
    """A relative path for a URL, made only of names that are harmless on any system."""
    try:
        parts = urlsplit(url)
        host, path = parts.hostname or "", parts.path
    except ValueError:
        host, path = "", ""
    *folders, last = [host, *unquote(path or "/").split("/")]
    return PurePath(
        *map(harmless, filter(None, folders[:8])), prefix + harmless(last or "index.html")
    )


def harmless(name: str) -> str:
    kept = "".join(c if c.isalnum() or c in "-_." else "_" for c in name)
    return kept.encode()[-LONGEST_NAME:].decode(errors="ignore").strip(".") or "_"
