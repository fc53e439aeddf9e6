"""Legacy text that was read as Latin-1 and saved as UTF-8. The byte model finds its encoding."""

from scrapy_charset.decoding import LOST, WESTERN, decode, is_single_byte
from scrapy_charset.detect.legacy import judge_legacy
from scrapy_charset.document import Document
from scrapy_charset.labels.declarations import Declarations
from scrapy_charset.options import Options
from scrapy_charset.repair.fields import Edit, Field
from scrapy_charset.repair.flags import LEGACY, PERHAPS_LEGACY
from scrapy_charset.repair.misreadings import AS_WESTERN, SUBSTITUTE
from scrapy_charset.repair.proposals import Proposal, Suspects, worst
from scrapy_charset.repair.scan import LEGACY_SHARE

# The bits by which the other encoding must win. Legacy bytes have no structure to confirm a guess,
# so these are far higher than for UTF-8.
WHOLE_PAGE = 24.0
FIRST_FIELD = 40.0
FAMILIAR_FIELD = 16.0  # if every letter that it restores is on the page already
ALREADY_SHOWN = 12.0
FEWEST_SUSPECT_PAIRS = 3

_NO_DECLARATIONS = Declarations()


def proposal_for_legacy(suspects: Suspects, options: Options) -> Proposal | None:
    if not suspects.flags & (LEGACY | PERHAPS_LEGACY):
        return None
    return _whole_page(suspects, options) or _some_fields(suspects, options)


def may_be_legacy(sample: str, options: Options) -> bool:
    """A cheap first look at a page's non-ASCII, with a lower bar than the repair has."""
    data = AS_WESTERN.to_bytes(sample)
    return bool(data and _true_encoding(data, options, WHOLE_PAGE / 2))


def _true_encoding(data: bytes, options: Options, needed: float) -> str | None:
    document = Document(data)
    if document.is_utf8:  # ASCII, or one of the misreadings of UTF-8
        return None
    verdict = judge_legacy(document, _NO_DECLARATIONS, ((WESTERN, needed),), options)
    return None if document.reads_alike(verdict.encoding, WESTERN) else verdict.encoding


def _restored(data: bytes, encoding: str) -> str | None:
    """A byte that was lost is one lost character, unless it would put the next ones out of step."""
    if SUBSTITUTE.encode() not in data:
        return decode(data, encoding)
    return decode(data, encoding).replace(SUBSTITUTE, LOST) if is_single_byte(encoding) else None


def _as_bytes(text: str) -> bytes | None:
    return None if SUBSTITUTE in text else AS_WESTERN.to_bytes(text)


def _whole_page(suspects: Suspects, options: Options) -> Proposal | None:
    # Half the scan's share, which counts characters and not pairs.
    is_likely = suspects.may_be_whole_page and suspects.share >= LEGACY_SHARE / 2
    data = _as_bytes(suspects.text) if is_likely else None
    encoding = data and _true_encoding(data, options, WHOLE_PAGE)
    if not data or not encoding:
        return None
    undone = _restored(data, encoding)
    if not undone or undone.count(LOST) > suspects.text.count(LOST):
        return None
    fields = worst(suspects.flagged(-1, quoted_too=True))
    gains = suspects.gains(
        [(f.start, f.end, decode(data[f.start : f.end], encoding)) for f in fields]
    )
    return Proposal(sum(gains), encoding, WESTERN, lambda: [(0, len(data), undone)])


def _some_fields(suspects: Suspects, options: Options) -> Proposal | None:
    def encoded(fields: list[Field]) -> dict[Field, bytes]:
        return {f: data for f in fields if (data := _as_bytes(suspects.text[f.start : f.end]))}

    trial = encoded(
        worst([f for f in suspects.flagged(LEGACY) if f.suspect_pairs >= FEWEST_SUSPECT_PAIRS])
    )
    sample = b"\n".join(trial.values())
    encoding = _true_encoding(sample, options, FAMILIAR_FIELD)
    if not encoding:
        return None
    restored = set(decode(sample, encoding)) - set(decode(sample, WESTERN))
    is_familiar = len(restored) > 1 and all(letter in suspects.text for letter in restored)
    if not is_familiar and not _true_encoding(sample, options, FIRST_FIELD):
        return None

    def accepted(fields: dict[Field, bytes], needed: float) -> dict[Edit, float]:
        edits = [
            (f.start, f.end, text)
            for f, data in fields.items()
            if (text := _restored(data, encoding))
        ]
        return {
            e: gain for e, gain in zip(edits, suspects.gains(edits), strict=True) if gain > needed
        }

    def edits() -> list[Edit]:
        return list(accepted(encoded(suspects.flagged(LEGACY | PERHAPS_LEGACY)), ALREADY_SHOWN))

    shown = accepted(trial, FAMILIAR_FIELD if is_familiar else FIRST_FIELD)
    return Proposal(sum(shown.values()), encoding, WESTERN, edits) if shown else None
