"""What is kept of a page: its URL without secrets, and samples of the text that needs a look."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice

from scrapy_charset import versions
from scrapy_charset.decoding import BEYOND_ASCII, decode, python_codec
from scrapy_charset.formats.prose import Format, format_of, prose_of
from scrapy_charset.masking import masked, safe_url
from scrapy_charset.provenance import Finding, Provenance, Source, Status
from scrapy_charset.repair.screening import contenders, suspects_in
from scrapy_charset.repair_log import shared_length
from scrapy_charset.resolution import Resolution

SAMPLE_LENGTH = 48
SAMPLE_LEAD = 12
# A secret is masked before the sample is cut, because a part of one is hard to recognise.
MASKED_REACH = 100
SEARCHED_BYTES = 256 * 1024
# One destroyed field can be anywhere in a page, unlike the effect of a wrong encoding.
SEARCHED_FOR_LOSS = 4 * 1024 * 1024
MOST_SUSPECT_FIELDS = 50

_ASCII_STRETCH = rb" [\x00-\x7f]{16,} "


def is_wrongly_forced(provenance: Provenance) -> bool:
    return provenance.source is Source.OVERRIDE and not provenance.confidence


def has_samples(provenance: Provenance) -> bool:
    """No text is kept of a page that everyone reads rightly."""
    return provenance.status is not Status.BINARY and (
        provenance.browser_garbles is not False
        or provenance.status is Status.LOST
        or Finding.UNSURE in provenance.findings
    )


def address_of(url: str) -> str:
    """An example without samples."""
    return f'{{"url": {json.dumps(safe_url(url))}, "scrapy": "", "resolved": ""}}'


def example_of(url: str, body: bytes, resolution: Resolution) -> str:
    provenance = resolution.provenance
    if not has_samples(provenance):
        return address_of(url)
    text, head = resolution.text[:SEARCHED_BYTES], body[:SEARCHED_BYTES]
    form = format_of(text, "")
    more: dict[str, object] = {}
    shown = ""
    if Finding.UNSURE in provenance.findings:
        rivals = [name for name, _ in provenance.runners_up]
        samples = _samples([text, *(decode(head, name) for name in rivals)], form)
        if samples := samples or _samples([text], form):
            more["readings"] = dict(zip((provenance.encoding, *rivals), samples, strict=False))
            shown = samples[0]
    if provenance.status is Status.LOST:
        more["lost"] = shown = _loss(resolution, form)
    samples = []
    if provenance.browser_garbles is not False and not is_wrongly_forced(provenance):
        encoding = provenance.browser_encoding or _stock_guess(head, body, url)
        samples = _samples([text, versions.stock_text(head, python_codec(encoding))], form)
    ours, theirs = samples or (shown, shown)
    return json.dumps({"url": safe_url(url), "scrapy": theirs, "resolved": ours, **more})


def _stock_guess(head: bytes, body: bytes, url: str) -> str:
    foreseen = None if versions.guesses_as_browsers() else versions.foreseen_guess(body)
    # On all of a page Scrapy's detector takes milliseconds, and markup hardly sways it.
    return foreseen or versions.detected_guess(re.sub(_ASCII_STRETCH, b" ", head), url)


def _samples(readings: list[str], form: Format) -> list[str]:
    """Each reading of a page, from where the first two part. Empty if they do not."""

    def is_telling(texts: list[str] | tuple[str, ...]) -> bool:
        return len(texts) == 1 or texts[0] != texts[1]

    if not is_telling(readings):
        return []
    fields = zip(*(_beyond_ascii(reading, form) for reading in readings), strict=False)
    texts = next(filter(is_telling, fields), None)
    if texts is None:  # they differ only in markup, or one has no markup at all
        texts = (next(_beyond_ascii(readings[0], form), ""), *readings[1:])
        if not texts[0] or texts[0] in texts[1]:
            return []
    place = shared_length(*texts[:2]) if len(texts) > 1 else len(BEYOND_ASCII.split(texts[0])[0])
    samples = [_sample(text, place) for text in texts]
    return samples if is_telling(samples) else []


def _loss(resolution: Resolution, form: Format) -> str:
    """The first damage that remains. Of a page that is only cut off, its end."""
    text, provenance = resolution.text, resolution.provenance
    if provenance.lost_positions:
        return _sample(text, provenance.lost_positions[0])
    if Finding.UNREADABLE not in provenance.findings:
        return masked(text[-2 * MASKED_REACH :])[-SAMPLE_LENGTH:].strip()
    from scrapy_charset.repair.text import repair_text  # slow to import, and seldom needed

    fields = _prose(text[:SEARCHED_FOR_LOSS], form)
    found = (field for field in fields if suspects_in(field).has_contender())
    suspects = list(islice(found, MOST_SUSPECT_FIELDS))
    # A field that is damaged only in the light of the others does not show it alone.
    damaged = (field for field in suspects if repair_text(field).status is not Status.CLEAN)
    field = next(chain(damaged, suspects, _beyond_ascii(text[:SEARCHED_BYTES], form)), "")
    word = next(filter(contenders, suspects_in(field).words or ()), "")
    return _sample(field, max(0, field.find(word)))


def _sample(text: str, place: int) -> str:
    """From a little before the place, without the markup or the lines around it."""
    before = re.split("[>\n]", text[max(0, place - MASKED_REACH) : place])[-1]
    after = re.split("(?<=.)[<\n]", text[place : place + 2 * MASKED_REACH])[0]
    safe = masked(before + after)
    start = max(0, shared_length(masked(before), safe) - SAMPLE_LEAD)
    return safe[start : start + SAMPLE_LENGTH].strip(" \t\r\n")


def _prose(text: str, form: Format) -> Iterator[str]:
    """Prose only, because the rest holds other pages' URLs with their query values."""
    return (text[field.start : field.end].strip() for field in prose_of(text, form))


def _beyond_ascii(text: str, form: Format) -> Iterator[str]:
    return (field for field in _prose(text, form) if not field.isascii())
