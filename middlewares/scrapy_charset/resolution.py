"""resolve(): read the labels, detect, decode, repair, record."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from scrapy_charset.decoding import BOM, UTF8, is_ascii_compatible
from scrapy_charset.detect.choice import detect
from scrapy_charset.detect.misread_bom import without_misread_bom
from scrapy_charset.detect.mixed import TakesLong
from scrapy_charset.document import Document
from scrapy_charset.formats.markup import language_of
from scrapy_charset.formats.prose import Format, format_of
from scrapy_charset.labels.bom import split_bom
from scrapy_charset.labels.declarations import gather, with_confirmed_prescan, with_metas_of_text
from scrapy_charset.labels.header import MAX_HEADER_LENGTH, ContentType, parse_content_type
from scrapy_charset.options import DEFAULTS, Options
from scrapy_charset.provenance import Provenance, Source, Status
from scrapy_charset.record import assess, with_damage
from scrapy_charset.repair.screening import suspects_in, suspects_of

# Above the 50 MB that a sitemap may be. A larger body is decoded and judged, but not repaired.
REPAIR_LIMIT = 64 * 1024 * 1024
FEW_CHARACTERS = 1200

HeaderValue = str | bytes


class Resolution:
    """A body's `text` and `provenance`. A sound body is decoded only when its text is asked for."""

    __slots__ = ("_text", "provenance")

    def __init__(self, text: str | Callable[[], str], provenance: Provenance) -> None:
        self._text = text
        self.provenance = provenance

    @property
    def text(self) -> str:
        if not isinstance(self._text, str):
            self._text = self._text()
        return self._text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Resolution) and (self.text, self.provenance) == (
            other.text,
            other.provenance,
        )

    def __reduce__(self) -> tuple[type["Resolution"], tuple[str, Provenance]]:
        return Resolution, (self.text, self.provenance)

    def __repr__(self) -> str:
        return f"<Resolution: {self.provenance.encoding}, {self.provenance.status}>"


Started = Resolution | Callable[[], Resolution]


def resolve(
    body: bytes,
    content_type: HeaderValue | Sequence[HeaderValue] | None = None,
    url: str | None = None,
    *,
    repair: bool | None = None,
    options: Options = DEFAULTS,
) -> Resolution:
    """The text of a body, and the record of how it was arrived at.

    `content_type` is the header's value, or all its values if it was repeated. `url` lends its
    top-level domain as a hint. `repair` is short for the option of that name.

    >>> resolve("Привет, мир".encode("koi8-r"), "text/plain; charset=latin1").text
    'Привет, мир'
    """
    if not isinstance(body, (bytes, bytearray, memoryview)):
        raise TypeError(f"body must be bytes, not {type(body).__name__}")
    if repair is not None:
        options = _with_repair(options, repair)
    return finished(_started(bytes(body), content_type, url, options))


def start_resolving(
    body: bytes,
    content_type: HeaderValue | Sequence[HeaderValue] | None,
    url: str | None,
    *,
    options: Options,
) -> Started:
    """The resolution of a body with no sign of damage. For another, the slow rest of the work."""
    try:
        return _started(body, content_type, url, options, is_hurried=True)
    except TakesLong:
        return partial(resolve, body, content_type, url, options=options)


def finished(started: Started) -> Resolution:
    return started if isinstance(started, Resolution) else started()


def _started(
    received: bytes,
    content_type: HeaderValue | Sequence[HeaderValue] | None,
    url: str | None,
    options: Options,
    *,
    judges_prose: bool = True,
    is_hurried: bool = False,
) -> Started:
    header = read_content_type(content_type)
    bom, body = split_bom(received)
    declarations = gather(received, body, bom, header, options)
    document = Document(body, url)
    skipped = _why_no_repair(body, options)

    outcome = detect(document, declarations, options, not skipped, is_hurried)
    if outcome is None:
        return Resolution(
            "", Provenance(None, Source.DEFAULT, Status.BINARY, 1.0, declarations.header)
        )
    encoding = outcome.verdict.encoding
    if encoding == UTF8 and not skipped:
        outcome = without_misread_bom(document, outcome)

    if not is_ascii_compatible(encoding):
        declarations = with_metas_of_text(declarations, document.text(encoding), header, options)
    elif not (declarations.metas or declarations.headers):
        declarations = with_confirmed_prescan(declarations, document, encoding)
    provenance = assess(document, declarations, outcome.verdict, header.media_type, options)
    if skipped:
        provenance = replace(provenance, repair_skipped=skipped)
    sound = Resolution(partial(_text, document, encoding), provenance)
    suspects = None if outcome.log or not judges_prose else suspects_of(document, encoding)
    # A few words take less time to search than to hand over to a thread.
    if suspects and suspects.words is not None and sum(map(len, suspects.words)) <= FEW_CHARACTERS:
        if not suspects.may_be_damaged():
            return sound
        suspects = None

    def finish() -> Resolution:
        if suspects and not suspects.may_be_damaged():
            return sound
        from scrapy_charset.repair.text import repair_prose  # slow to import, and seldom needed

        decoded = sound.text if outcome.text is None else outcome.text.lstrip(BOM)
        # Decoding by block has often mended all that was wrong.
        is_searched = judges_prose and (not outcome.log or suspects_in(decoded).may_be_damaged())
        form = format_of(decoded, header.media_type, url) if is_searched else Format.NO_PROSE
        language = options.hinted_language or language_of(decoded)
        repaired = repair_prose(decoded, form, language, options, may_change=not skipped)
        steps = outcome.log.repairs if outcome.log else ()
        return Resolution(repaired.text, with_damage(provenance, body, decoded, steps, repaired))

    return finish


def resolve_encoding(body: bytes, content_type: str, options: Options) -> Resolution:
    """As resolve(), for a caller that judges the prose itself."""
    return finished(_started(bytes(body), content_type, None, options, judges_prose=False))


def _text(document: Document, encoding: str) -> str:
    text = document.text(encoding)
    return text.lstrip(BOM) if text.startswith(BOM) else text


def read_content_type(content_type: HeaderValue | Sequence[HeaderValue] | None) -> ContentType:
    if isinstance(content_type, str):
        return parse_content_type(content_type[:MAX_HEADER_LENGTH])
    values = [content_type] if isinstance(content_type, bytes) else content_type or ()
    texts = [v.decode("latin-1") if isinstance(v, bytes) else v for v in values[-4:]]
    return parse_content_type(*[text[:MAX_HEADER_LENGTH] for text in texts])


@lru_cache(maxsize=16)
def _with_repair(options: Options, repair: bool) -> Options:
    return replace(options, repair=repair)


def _why_no_repair(body: bytes, options: Options) -> str | None:
    if options.encoding:
        return "override"
    if not options.repair:
        return "disabled"
    return "too-large" if len(body) > REPAIR_LIMIT else None
