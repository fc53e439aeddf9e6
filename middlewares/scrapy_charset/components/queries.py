"""The parts of a document that Scrapy sends back in its encoding: link queries and form values."""

import html
import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import product
from urllib.parse import quote

from lxml import etree

from scrapy_charset.decoding import HIGH_BYTES, decode, is_single_byte
from scrapy_charset.formats import escapes, markup
from scrapy_charset.formats.edits import edited
from scrapy_charset.formats.escapes import Syntax

Edit = tuple[int, int, str]

# To find the few edits that are not in tags, they are split into at most so many parts.
MOST_PARTS = 64

_ADDRESS_NAMES = ("href", "src", "action", "url")
_TAIL = re.compile(r"""[?#][^\s"'<>]+""")
_ESCAPED_HIGH_BYTE = re.compile("%[89a-fA-F][0-9a-fA-F]")
# Apart, because a pattern that starts with a literal is much faster.
_ESCAPES = (re.compile(r"&#?\w{1,32};?", re.ASCII), re.compile(r"\\u\w{4}", re.ASCII))
_REFERENCE = r"&#[0-9]{1,8};?|&#[xX][0-9a-fA-F]{1,8};?|&\w+;"
_CHARACTER = re.compile(f"{_REFERENCE}|.", re.DOTALL | re.ASCII)


def can_encode(text: str, codec: str) -> bool:
    try:
        text.encode(codec)
    except UnicodeEncodeError:
        return False
    return True


def can_send_all(text: str, codec: str) -> bool:
    """Whether every character fits, escaped ones too. Then no address needs to be looked at."""
    escaped = " ".join({escape for pattern in _ESCAPES for escape in pattern.findall(text)})
    return can_encode(text, codec) and can_encode(escapes.read(escaped, Syntax.ANY), codec)


def tails_in(text: str) -> list[str]:
    """What may be a query or a fragment beyond ASCII, in a format that does not mark its links."""
    return [tail for tail in _TAIL.findall(escapes.read(text, Syntax.JSON)) if not tail.isascii()]


class Page:
    """An HTML text, as Scrapy's selectors and link extractors see it."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _elements(self) -> list[etree._Element]:
        parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
        root = etree.fromstring(self._text.replace("\0", "").encode() or b" ", parser)
        return [] if root is None else [e for e in root.iter() if isinstance(e.tag, str)]

    def depends_on_encoding(self) -> bool:
        """Whether it has a form, or a query beyond ASCII."""
        return any(element.tag == "form" for element in self._elements) or any(
            not sent.isascii() or _ESCAPED_HIGH_BYTE.search(sent) for _, _, sent in self._sent()
        )

    def raw_text(self) -> str:
        """The text in which a character reference is not read."""
        return "".join(e.text or "" for e in self._elements if e.tag in ("script", "style"))

    def edits_to_send(self, encoding: str, codec: str) -> list[Edit]:
        """Spell each character that Scrapy could not send as a browser would send it."""
        unfit = {
            (name, *value.split())
            for name, value, sent in self._sent()
            if not can_encode(sent, codec)
        }
        edits: list[Edit] = []
        if not unfit:
            return edits
        names = "|".join({re.escape(name) for name, *_ in unfit})
        reach = 12 * max(len(" ".join(words)) for words in unfit) + 256
        for found in re.finditer(rf"(?i)(?<![\w-])(?:{names})(?=\s*=)", self._text):
            name = found[0].lower()
            nearby = markup.attributes(self._text, found.start(), found.end() + reach)
            raw, start = nearby.get(name, ("", 0))
            pieces = _CHARACTER.findall(raw)
            readings = ("".join(map(html.unescape, pieces)), html.unescape(raw))
            is_new = not edits or start >= edits[-1][1]
            if is_new and any((name, *reading.split()) in unfit for reading in readings):
                spelled = _as_sent(pieces, name == "value", encoding, codec)
                edits.append((start, start + len(raw), "".join(spelled)))
        return self._outside_text(edits, MOST_PARTS)

    def _outside_text(self, edits: list[Edit], parts: int) -> list[Edit]:
        """Text can quote a link of its page, and only the parser knows which is which."""
        if not edits or Page(edited(self._text, edits))._shown == self._shown:
            return edits
        if len(edits) < 2 or parts < 2:
            return []
        middle = len(edits) // 2
        halves = (edits[:middle], edits[middle:])
        return [edit for half in halves for edit in self._outside_text(half, parts // 2)]

    @cached_property
    def _shown(self) -> str:
        return "".join(map(str, self._elements[0].itertext())) if self._elements else ""

    def _sent(self) -> Iterator[tuple[str, str, str]]:
        """Each attribute's name and value, and the part that is sent in the page's encoding."""
        for element in self._elements:
            is_refresh = (element.get("http-equiv") or "").lower() == "refresh"
            for name, value in element.items():
                name, value = str(name), str(value)
                if name.endswith(_ADDRESS_NAMES) or (is_refresh and name == "content"):
                    if tail := re.search("[?#]", value):
                        yield name, value, value[tail.start() :]
                elif name == "value" and next(element.iterancestors("form"), None) is not None:
                    yield name, value, value


def _as_sent(pieces: list[str], is_form_value: bool, encoding: str, codec: str) -> Iterator[str]:
    """https://url.spec.whatwg.org/#string-percent-encode-after-encoding"""
    part = ""
    for piece in pieces:
        read = html.unescape(piece)
        if read in ("?", "#") and part != "#":
            part = read
        if can_encode(read, codec) or not (part or is_form_value):
            yield piece
        elif is_form_value:
            yield "".join(f"&amp;#{ord(character)};" for character in read)
        elif part == "#":
            yield quote(read)
        else:
            known = _browser_encoder(encoding)
            yield "".join(quote(known.get(c) or b"&#%d;" % ord(c), safe="") for c in read)


@cache
def _browser_encoder(encoding: str) -> dict[str, bytes]:
    """Python's encoders lack hundreds of characters that browsers have, such as Ⅱ in EUC-JP."""
    if is_single_byte(encoding):
        sequences = [bytes([byte]) for byte in HIGH_BYTES]
    elif encoding == "ISO-2022-JP":
        sequences = [b"\x1b$B%c%c\x1b(B" % pair for pair in product(range(0x21, 0x7F), repeat=2)]
    else:
        sequences = list(map(bytes, product(HIGH_BYTES, range(0x40, 0xFF))))
    table = {decode(sequence, encoding): sequence for sequence in reversed(sequences)}
    table.pop("\N{REPLACEMENT CHARACTER}", None)
    return table
