"""One document to judge, or the reason why it could not be read."""

from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Protocol
from urllib.parse import unquote, urlsplit

# A document is held in memory several times over while it is judged.
LARGEST_DOCUMENT = 256 * 1024 * 1024
TOO_LARGE = f"larger than the limit of {LARGEST_DOCUMENT >> 20} MiB"
LONGEST_NAME = 80

GZIP_START = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class Source:
    """One document. A `file` is read by whichever process judges it; otherwise `body` is set."""

    name: str
    copy_path: PurePath
    size: int
    file: Path | None = None
    body: bytes = b""
    content_type: tuple[str, ...] = ()
    url: str | None = None


@dataclass(frozen=True, slots=True)
class Problem:
    name: str
    reason: str

    @classmethod
    def of(cls, name: str, error: Exception) -> "Problem":
        return cls(name, getattr(error, "strerror", None) or str(error) or type(error).__name__)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def read_source(
    name: str,
    copy_path: PurePath,
    stream: Readable,
    content_type: tuple[str, ...] = (),
    url: str | None = None,
) -> Source | Problem:
    chunks, size = [], 0
    while size <= LARGEST_DOCUMENT and (chunk := stream.read(1 << 20)):
        chunks.append(chunk)
        size += len(chunk)
    if size > LARGEST_DOCUMENT:
        return Problem(name, TOO_LARGE)
    return Source(name, copy_path, size, None, b"".join(chunks), content_type, url)


def copy_path_of(url: str, prefix: str = "") -> PurePath:
    """A relative path for a URL, made only of names that are harmless on any system."""
    try:
        parts = urlsplit(url)
        host, path = parts.hostname or "", parts.path
    except ValueError:
        host, path = "", ""
    *folders, last = [host, *unquote(path or "/").split("/")]
    return PurePath(
        *map(_harmless, filter(None, folders[:8])), prefix + _harmless(last or "index.html")
    )


def _harmless(name: str) -> str:
    kept = "".join(c if c.isalnum() or c in "-_." else "_" for c in name)
    return kept.encode()[-LONGEST_NAME:].decode(errors="ignore").strip(".") or "_"
