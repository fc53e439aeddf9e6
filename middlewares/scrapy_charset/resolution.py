"""resolve(): gather the evidence, reconcile it, decode, repair, and record."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from scrapy_charset.decoding import BOM, is_ascii_compatible
from scrapy_charset.detect.legacy import judge_legacy
from scrapy_charset.detect.mixed import Decoded, decode_mixed
from scrapy_charset.detect.priors import label_weights_of
from scrapy_charset.detect.structural import judge_ascii, judge_shifted, judge_valid_utf8
from scrapy_charset.detect.structure import count_controls, has_binary_signature, is_mostly_text
from scrapy_charset.detect.unmodelled import weigh_unmodelled
from scrapy_charset.detect.utf8_runs import holds_utf8_run, starts_as_utf8
from scrapy_charset.detect.verdict import Verdict
from scrapy_charset.detect.wide import judge_wide
from scrapy_charset.document import Document
from scrapy_charset.labels.bom import split_bom
from scrapy_charset.labels.declarations import (
    Declarations,
    gather,
    with_confirmed_prescan,
    with_metas_of_text,
)
from scrapy_charset.labels.header import MAX_HEADER_LENGTH, ContentType, parse_content_type
from scrapy_charset.options import Options
from scrapy_charset.provenance import Provenance, Source, Status
from scrapy_charset.record import assess
from scrapy_charset.repair.damage import is_sound, repair_text, with_damage
from scrapy_charset.repair_log import RepairLog

# Above the 50 MB that a sitemap may be. A larger body is decoded and not repaired.
REPAIR_LIMIT = 64 * 1024 * 1024

_DEFAULTS = Options()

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


def resolve(
    body: bytes,
    content_type: HeaderValue | Sequence[HeaderValue] | None = None,
    url: str | None = None,
    *,
    repair: bool | None = None,
    options: Options = _DEFAULTS,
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
    received = bytes(body)
    header = read_content_type(content_type)
    bom, body = split_bom(received)
    declarations = gather(received, body, bom, header, options)
    document = Document(body, url)
    skipped = _why_no_repair(body, options)

    outcome = _judge(document, declarations, options, may_repair=not skipped)
    if outcome is None:
        return Resolution(
            "", Provenance(None, Source.DEFAULT, Status.BINARY, 1.0, declarations.header)
        )
    encoding = outcome.verdict.encoding

    if not is_ascii_compatible(encoding):
        declarations = with_metas_of_text(declarations, document.text(encoding), header, options)
    elif not (declarations.metas or declarations.headers):
        declarations = with_confirmed_prescan(declarations, document, encoding)
    provenance = assess(document, declarations, outcome.verdict, header.media_type, options)
    if not (skipped or outcome.log) and is_sound(document, encoding, options):
        return Resolution(partial(document.text, encoding), provenance)

    text = (outcome.text or document.text(encoding)).lstrip(BOM)
    if skipped:
        return Resolution(
            text, with_damage(replace(provenance, repair_skipped=skipped), text, text, body)
        )
    log = outcome.log or RepairLog()
    repaired = repair_text(document, text, encoding, header.media_type, options, log)
    return Resolution(repaired, with_damage(provenance, repaired, text, body, log.repairs))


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


def _judge(
    document: Document, declarations: Declarations, options: Options, may_repair: bool
) -> Decoded | None:
    """Structure first, then statistics. None for a binary body."""
    if has_binary_signature(document.body):
        return None
    if options.encoding:
        return Decoded(Verdict(options.encoding, None))
    label_weights = label_weights_of(declarations, options)
    has_controls = count_controls(document.body) > 0
    if verdict := judge_wide(document, has_controls, label_weights, options):
        return Decoded(verdict)
    if has_controls and not is_mostly_text(document.body):
        return None
    if verdict := judge_shifted(document, label_weights, options):
        return Decoded(verdict)
    if document.is_ascii:
        return Decoded(judge_ascii(label_weights))
    if document.is_utf8:
        return Decoded(judge_valid_utf8(document, declarations, label_weights, options))

    # Without repair only the verdict is wanted, and the excerpt is enough for that.
    examined = document if may_repair else Document(document.excerpt, document.url)
    if not starts_as_utf8(document, label_weights):
        verdict = judge_legacy(document, declarations, label_weights, options)
    may_be_mixed = verdict is None or holds_utf8_run(examined, verdict.encoding)
    if may_be_mixed and (mixed := decode_mixed(examined, declarations, label_weights, options)):
        return mixed if may_repair else Decoded(mixed.verdict)
    verdict = verdict or judge_legacy(document, declarations, label_weights, options)
    return Decoded(weigh_unmodelled(document, verdict, label_weights, options))
