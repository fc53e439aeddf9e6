"""Bytes that are partly UTF-8: find the other encoding, and which words are in which."""

from bisect import bisect
from collections.abc import Iterator
from itertools import chain, compress, islice, pairwise
from typing import NamedTuple

from scrapy_charset.decoding import ASCII_BYTES, LOST, UTF8, WESTERN, decode, is_single_byte
from scrapy_charset.detect.likelihood import gains_of, is_proof
from scrapy_charset.detect.priors import LabelWeights
from scrapy_charset.detect.strays import decode_with_strays
from scrapy_charset.detect.survey import Survey
from scrapy_charset.detect.utf8_runs import SWITCH, SWITCH_IN_CJK
from scrapy_charset.detect.verdict import MOST_CONFIDENCE, Verdict
from scrapy_charset.detect.words import ESCAPED_BYTES, MOST_STRAYS, Words
from scrapy_charset.document import Document, blocks
from scrapy_charset.formats.markup import verbatim_spans
from scrapy_charset.labels.declarations import Declarations
from scrapy_charset.options import Options
from scrapy_charset.provenance import Detection, Step
from scrapy_charset.repair_log import EXAMPLE_LENGTH, RepairLog

# The pair model takes U+FFFD for a freak, but a cut character in a UTF-8 page is common enough.
CUT_IN_UTF8_PAGE = 16.0
# A page is in its labelled encoding, in which its site expects links and forms, unless the other
# one has this many times the words.
LABELLED_PART = 4
# More UTF-8 than this is a block, even if all of it is in code or pre.
MOST_QUOTED_BYTES = 64

_MOSTLY_UTF8 = Verdict(UTF8, Detection(UTF8, "structure"), MOST_CONFIDENCE)


class Decoded(NamedTuple):
    """A verdict, with the text and the steps if it took more than one decoder to get it."""

    verdict: Verdict
    text: str | None = None
    log: RepairLog | None = None


def decode_mixed(
    document: Document, declarations: Declarations, label_weights: LabelWeights, options: Options
) -> Decoded | None:
    """Decode each word in its own encoding. None if, after all, no word is UTF-8."""
    first = Words(next(blocks(document.body)))

    def all_words() -> Iterator[Words]:
        return chain([first], map(Words, islice(blocks(document.body), 1, None)))

    survey = Survey(all_words())
    legacy = survey.judge(document, declarations, label_weights, options)
    named = dict(label_weights)
    is_utf8_page = survey.utf8_words * (
        LABELLED_PART if UTF8 in named else 1
    ) >= survey.foreign_words * (LABELLED_PART if legacy.encoding in named else 1)
    reader = _Reader(
        survey, legacy.encoding, UTF8 if is_utf8_page else legacy.encoding, UTF8 in named
    )
    text = "".join(map(reader.read, all_words()))
    if not reader.found_utf8:
        return None
    return Decoded(_MOSTLY_UTF8 if is_utf8_page else legacy, text, reader.log)


class _Reader:
    """The second pass: decode each block. `main` is the page's own encoding."""

    def __init__(self, survey: Survey, legacy: str, main: str, utf8_is_named: bool) -> None:
        self.found_utf8 = False
        self.log = RepairLog()
        self._survey, self._legacy, self._main = survey, legacy, main
        self._needs_proof = survey.foreign_words > 0 and not utf8_is_named
        self._mostly_utf8 = survey.utf8_words >= survey.foreign_words
        self._stray_encoding = legacy if is_single_byte(legacy) else WESTERN
        self._switch = SWITCH if is_single_byte(legacy) else SWITCH_IN_CJK
        self._cut_allowance = CUT_IN_UTF8_PAGE if self._mostly_utf8 else 0.0

    def read(self, words: Words) -> str:
        if not words.raw:
            self.found_utf8 |= self._main == UTF8
            return decode(words.block, self._main)
        in_utf8 = self._choose(words)
        if self._needs_proof and not self.found_utf8 and not self._is_proven(words, in_utf8):
            return decode(words.block, self._legacy)
        self.found_utf8 |= any(in_utf8)
        if self._main == UTF8 and not self._survey.is_lower_cased:
            for first, end in _stretches(in_utf8):
                if not in_utf8[first] and self._are_strays(words, first, end):
                    in_utf8[first:end] = [True] * (end - first)
        return "".join(
            [self._read_stretch(words, a, b, in_utf8[a]) for a, b in _stretches(in_utf8)]
        )

    def _is_proven(self, words: Words, in_utf8: list[bool]) -> bool:
        """Whether the words are more than a look-alike, or mojibake that is quoted on purpose."""
        chosen = list(compress(range(len(in_utf8)), in_utf8))
        if (
            len(b"".join(compress(words.raw, in_utf8)).translate(None, ASCII_BYTES))
            > MOST_QUOTED_BYTES
        ):
            return True
        spans = verbatim_spans(words.padded.decode("latin-1")) if chosen else ()
        edges = [edge for span in spans for edge in span]
        chosen = [index for index in chosen if bisect(edges, words.starts[index] + 1) % 2 == 0]
        return is_proof(*("".join(words.decoded(chosen, name)) for name in (self._legacy, UTF8)))

    def _are_strays(self, words: Words, first: int, end: int) -> bool:
        if end - first > MOST_STRAYS:
            return False
        bad_bytes = sum(map(len, ESCAPED_BYTES.findall("".join(words.as_utf8[first:end]))))
        return 0 < bad_bytes <= MOST_STRAYS and (
            self._legacy == self._stray_encoding
            or LOST in decode(b"".join(words.raw[first:end]), self._legacy)
        )

    def _read_stretch(self, words: Words, first: int, end: int, is_utf8: bool) -> str:
        start = words.starts[first] + 1 if first else 1
        data = words.padded[start : words.starts[end] + 1 if end < len(words.raw) else -1]
        encoding = UTF8 if is_utf8 else self._legacy
        if is_utf8 and not all(words.is_valid[first:end]):
            text = decode_with_strays(data, self._stray_encoding, self._survey.leads, self.log)
        else:
            text = decode(data, encoding)
        if encoding != self._main:
            example = data[: words.ends[first] - start + EXAMPLE_LENGTH]
            self.log.note(
                Step.MIXED,
                encoding,
                self._main,
                1,
                decode(example, self._main),
                text[: len(example)],
            )
        return text

    def _choose(self, words: Words) -> list[bool]:
        """Which words to read as UTF-8: the cheapest path, paying for each change (Viterbi)."""
        foreign = self._survey.foreign_in(words)
        if not any(foreign) and self._mostly_utf8:
            return [True] * len(foreign)
        open_ = [i for i, settled in enumerate(foreign) if not settled]
        gains = [float("-inf")] * len(foreign)
        found = gains_of(words.decoded(open_, self._legacy), words.decoded(open_, UTF8))
        for index, gain in zip(open_, found, strict=True):
            gains[index] = gain if words.is_valid[index] else gain + self._cut_allowance
        switch = self._switch
        edge = switch if self._mostly_utf8 else -switch
        # With two states it is enough to carry how far the UTF-8 path leads the legacy one.
        leads, lead = [], edge
        for gain in gains:
            lead = gain + (switch if lead > switch else -switch if lead < -switch else lead)
            leads.append(lead)
        chosen, state = [], self._mostly_utf8
        for lead in reversed(leads):
            state = lead > (-switch if state else switch)
            chosen.append(state)
        return chosen[::-1]


def _stretches(choices: list[bool]) -> list[tuple[int, int]]:
    changes = (i for i in range(1, len(choices)) if choices[i] != choices[i - 1])
    return list(pairwise((0, *changes, len(choices))))
