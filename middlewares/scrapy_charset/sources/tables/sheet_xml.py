"""The XML of a workbook: its parts, its long lists a batch at a time, and its strings.

The format is ECMA-376, part 1, section 18.
"""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import IO, Any
from urllib.parse import unquote
from zipfile import ZipFile, ZipInfo

from lxml import etree

from scrapy_charset.decoding import with_surrogates_joined
from scrapy_charset.sources.source import LARGEST_DOCUMENT, TOO_LARGE, SourceError, read_body

BATCH = 2 * 1024 * 1024

Element = Any

_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
_ROOT = re.compile(rb"<([^?!\s/>]+)")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)|[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class Package:
    """The parts of a workbook, and the links between them."""

    def __init__(self, file: ZipFile) -> None:
        self.file = file
        self._parts = {part.filename.lower(): part for part in file.infolist()}

    def parsed(self, part: ZipInfo) -> Element:
        with self.file.open(part) as stream:
            return etree.fromstring(read_body(stream), _PARSER)

    def linked(self, source: ZipInfo | None, kind: str) -> dict[str, ZipInfo]:
        """The parts of one kind that a part, or the package itself, links to, by the link's id."""
        folder, name = posixpath.split(source.filename if source else "")
        links = self._parts.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        found = {}
        for link in self.parsed(links).iter("{*}Relationship") if links else ():
            if link.get("Type", "").endswith(f"/{kind}"):
                target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
                path = target.lstrip("/").lower()
                if not (part := self._parts.get(path) or self._parts.get(unquote(path))):
                    raise ValueError(f"it lacks {target}")
                found[link.get("Id")] = part
        return found


class LongList:
    """The children of one element. The part is `head`, then the batches, then `rest()`."""

    def __init__(self, stream: IO[bytes], parent: bytes, child: bytes) -> None:
        self._stream, self._held = stream, bytearray()
        opening = re.compile(rb"<((?:[\w.-]+:)?)%s(?:\s[^>]*+|/)?>" % parent)
        while not (found := opening.search(self._held)):
            if not self._read_more():
                raise ValueError(f"a part has no {parent.decode()} in UTF-8")
        self.head, prefix = bytes(self._held[: found.end()]), bytes(found[1])
        del found
        del self._held[: len(self.head)]
        self._child_end, self._end = b"</%s%s>" % (prefix, child), b"</%s%s" % (prefix, parent)
        root = _ROOT.search(self.head)
        self._is_root = not root or root[1] == prefix + parent
        self._closing = (
            self._end + b">" + (b"" if self._is_root or not root else b"</%s>" % root[1])
        )

    def batches(self) -> Iterator[bytes]:
        is_over = self.head.endswith(b"/>")
        while not is_over:
            end = self._held.find(self._end)
            if not (is_over := end >= 0):
                last = self._held.rfind(self._child_end)
                end = last + len(self._child_end) if last >= 0 else 0
            if end:
                yield bytes(self._held[:end])
                del self._held[:end]
            if not (is_over or self._read_more()):
                raise ValueError("a part is cut off")

    def rest(self) -> Iterator[bytes]:
        yield bytes(self._held)
        yield from iter(lambda: self._stream.read(BATCH), b"")

    def parsed(self, batch: bytes) -> Element:
        """The parent, with only these children."""
        root = etree.fromstring(self.head + batch + self._closing, _PARSER)
        return root if self._is_root else root[-1]

    def _read_more(self) -> bool:
        if len(self._held) > LARGEST_DOCUMENT:
            raise SourceError(f"a row is {TOO_LARGE}")
        self._held += (more := self._stream.read(max(BATCH, len(self._held))))
        return bool(more)


def children_as_xml(parent: Element) -> bytes:
    """Unlike a child by itself, they do not declare their namespaces again."""
    encoding = parent.getroottree().docinfo.encoding
    xml = etree.tostring(parent, encoding=encoding, xml_declaration=False, with_tail=False)
    return bytes(xml[xml.index(b">") + 1 : xml.rindex(b"<")])


def holder_of(cell: Element) -> Element | None:
    """What holds the value of a cell."""
    return cell.find("{*}is" if cell.get("t") == "inlineStr" else "{*}v")


def _runs_of(string: Element) -> list[Element]:
    """What holds the text of a string. A formatted one has several runs, and `rPh` is no text."""
    if not (children := string[:]):
        return [string] if string.tag.endswith("}v") else []
    if len(children) == 1 and children[0].tag.endswith("}t"):
        return list(children)
    return [*string.iterchildren("{*}t"), *string.iterfind("{*}r/{*}t")]


def text_of(string: Element) -> str:
    return "".join(map(_read, _runs_of(string)))


def _read(run: Element) -> str:
    text: str = run.text or ""
    if "_x" in text:
        return with_surrogates_joined(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text))
    return text


def write_text(string: Element, text: str) -> None:
    runs = _runs_of(string)
    for run, part in zip(runs, _shared_among(list(map(_read, runs)), text), strict=True):
        run.text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", part)
        if part != part.strip():
            run.set(_SPACE, "preserve")


def _shared_among(runs: list[str], new: str) -> list[str]:
    """The new text, cut so that each word keeps its format."""
    if len(runs) == 1:
        return [new]
    stretches = SequenceMatcher(None, "".join(runs), new).get_opcodes()
    ends = [end for _, _, end, _, _ in stretches]

    def in_new(place: int) -> int:
        kind, start, end, first, last = stretches[bisect_left(ends, place)]
        if kind == "equal":
            return first + place - start
        # Mojibake is about as long as the bytes of the text that it stands for.
        sizes = [0, *accumulate(len(c.encode(errors="replace")) for c in new[first:last])]
        return first + bisect_left(sizes, sizes[-1] * (place - start) / max(end - start, 1))

    cuts = map(in_new, accumulate(map(len, runs[:-1])))
    return [new[start:end] for start, end in pairwise([0, *cuts, len(new)])]
