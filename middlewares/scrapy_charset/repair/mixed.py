"""Bytes that are partly UTF-8: find the other encoding, and which words are in which."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice

from scrapy_charset.decoding import LOST, NON_LATIN, UTF8, WESTERN, decode, is_single_byte
from scrapy_charset.evidence.declarations import Declarations
from scrapy_charset.evidence.document import BLOCK, Document, HighBytes, blocks
from scrapy_charset.options import Options
from scrapy_charset.provenance import Detection, Step
from scrapy_charset.reconcile.legacy import Surroundings, judge_legacy
from scrapy_charset.reconcile.outsiders import challenge
from scrapy_charset.reconcile.priors import Testimony
from scrapy_charset.reconcile.verdict import MOST_CONFIDENCE, Verdict
from scrapy_charset.repair.likelihood import gains_of
from scrapy_charset.repair.log import EXAMPLE_LENGTH, RepairLog
from scrapy_charset.repair.strays import salvage
from scrapy_charset.repair.words import (
    UNFINISHED_CHARACTER,
    UTF8_CHARACTER,
    Words,
    familiar_leads,
    is_foreign,
)

# The bits that each change of encoding costs. Less finds smaller blocks; more spares the legacy
# words that are valid UTF-8 by chance, which CJK encodings have many of.
SWITCH = 7.0
SWITCH_IN_CJK = 12.0
# The text model takes U+FFFD for a freak, but a cut character in a UTF-8 page is common enough.
CUT_IN_UTF8_PAGE = 16.0
# Random legacy bytes decode as UTF-8 less than half the time.
MOSTLY_UTF8 = 0.7
# Most foreign bytes in a UTF-8 page were pasted from a Western Windows machine.
PASTED_FROM_WINDOWS = 2.0
# Enough foreign words to tell their encoding.
FOREIGN_SAMPLE = 2000
REPERTOIRE_SAMPLE = 4000
# A stretch this long with no delimiter is not text with words in it.
LONGEST_BLOCK = 2 * BLOCK

_UTF8_RUN = re.compile(rb"[\x00-\x7f](?:%b)++[\x00-\x7f]" % UTF8_CHARACTER)
# One or two CJK characters are often two-byte UTF-8 by chance, but seldom inside a Latin word.
_UTF8_RUN_IN_CJK = re.compile(
    rb"(?=[a-z]|.[\xe0-\xf4]|.[\x80-\xff]{6})%b" % _UTF8_RUN.pattern, re.DOTALL
)
_MOSTLY_UTF8 = Verdict(UTF8, Detection(UTF8, "structure"), MOST_CONFIDENCE)


@dataclass(frozen=True, slots=True)
class Untangled:
    verdict: Verdict
    text: str


def starts_as_utf8(document: Document, testimony: Testimony) -> bool:
    """Whether the first high bytes are mostly UTF-8, or are one cut character under that label."""
    values = document.high.values[:128].tobytes()
    if len(values) < 4 and UTF8 in dict(testimony) and UNFINISHED_CHARACTER.fullmatch(values):
        return True
    # Counted in place: high bytes that stand far apart could spell UTF-8 once put together.
    if len(values.decode("utf-8", "ignore").encode()) <= MOSTLY_UTF8 * len(values):
        return False
    start = document.high.padded[: document.high.positions[len(values) - 1] + 1]
    return len(start) - len(start.decode("utf-8", "ignore").encode()) < (1 - MOSTLY_UTF8) * len(
        values
    )


def holds_utf8_run(document: Document, legacy: str) -> bool:
    """A cheap test that nearly every page in one legacy encoding fails."""
    if document.excerpt is document.body:
        return _has_utf8_run(document.high, legacy)
    pieces = (block for block in blocks(document.body) if len(block) <= LONGEST_BLOCK)
    return any(_has_utf8_run(HighBytes(block), legacy) for block in pieces if not block.isascii())


def _has_utf8_run(high: HighBytes, legacy: str) -> bool:
    tails = high.positions[high.values < 0xC0]
    tails = tails[high.data.take(tails - 1) >= 0xC2]
    if not len(tails):
        return False
    starts = tails - 2
    single_byte = is_single_byte(legacy)
    match = (_UTF8_RUN if single_byte else _UTF8_RUN_IN_CJK).match
    found = [match(high.padded, start) for start in starts[high.data.take(starts) < 0x80].tolist()]
    runs = list({run[0] for run in found if run})
    if not runs:
        return False
    gains = gains_of([decode(run, legacy) for run in runs], [run.decode() for run in runs])
    switch = SWITCH if single_byte else SWITCH_IN_CJK
    return sum(gain for gain in gains if gain > switch) > 2 * switch


def untangle(
    document: Document,
    declarations: Declarations,
    testimony: Testimony,
    options: Options,
    log: RepairLog,
) -> Untangled | None:
    """Decode each word in its own encoding. None if, after all, no word is UTF-8."""
    first = _words_of(next(blocks(document.body)))

    def all_words() -> Iterator[tuple[bytes, Words]]:
        return chain([first], map(_words_of, islice(blocks(document.body), 1, None)))

    survey = _Survey(all_words())
    legacy = survey.judge(document, declarations, testimony, options)
    named = dict(testimony)
    lead = survey.utf8_words - survey.foreign_words
    mostly_utf8 = lead > 0 or (lead == 0 and named.get(UTF8, 0) >= named.get(legacy.encoding, 0))
    reader = _Reader(survey, legacy.encoding, mostly_utf8, log)
    text = "".join([reader.read(block, words) for block, words in all_words()])
    if not reader.found_utf8:
        return None
    return Untangled(_MOSTLY_UTF8 if mostly_utf8 else legacy, text)


def _words_of(block: bytes) -> tuple[bytes, Words]:
    return block, Words(block if len(block) <= LONGEST_BLOCK else b"")


class _Survey:
    """A first pass: how much of the body is UTF-8, and a sample of what is not."""

    def __init__(self, all_words: Iterator[tuple[bytes, Words]]) -> None:
        self.utf8_words = self.foreign_words = 0
        self.repertoire: set[str] = set()
        self.leads: frozenset[int] = frozenset()
        self._sample: list[bytes] = []
        self._latest: tuple[Words | None, list[bool]] = None, []
        for block, words in all_words:
            valid = words.valid_text()
            self.repertoire.update(valid[:REPERTOIRE_SAMPLE])
            self.leads |= familiar_leads("".join(self.repertoire))
            foreign = self.foreign_in(words)
            self.foreign_words += sum(foreign)
            self.utf8_words += len(foreign) - sum(foreign)
            if not foreign and not block.isascii():  # too long to split into words
                self.utf8_words += LOST not in decode(block[:64], UTF8)[:-1]
            if len(self._sample) < FOREIGN_SAMPLE:
                self._sample += compress(words.raw, foreign)

    def foreign_in(self, words: Words) -> list[bool]:
        if words is not self._latest[0]:
            self._latest = words, self._sort(words)
        return self._latest[1]

    def _sort(self, words: Words) -> list[bool]:
        # Most foreign words have no UTF-8 in them and no cut character at the end.
        suspicious = self.leads | {0xE2}
        return [
            not valid
            and (
                (len(word) == len(raw) and suspicious.isdisjoint(raw[-3:]) and 0x80 not in raw)
                or is_foreign(word, self.leads, self.repertoire)
            )
            for word, raw, valid in zip(words.as_utf8, words.raw, words.is_valid, strict=True)
        ]

    def judge(
        self, document: Document, declarations: Declarations, testimony: Testimony, options: Options
    ) -> Verdict:
        if not self._sample:
            named = (name for name, _ in testimony if is_single_byte(name))
            return Verdict(next(named, WESTERN), None)
        letters = {c for c in self.repertoire if c.isalpha() and not c.isascii()}
        sample = Document(b"".join(self._sample), document.url)
        if self.utf8_words >= self.foreign_words and WESTERN not in dict(testimony):
            testimony = (*testimony, (WESTERN, PASTED_FROM_WINDOWS))
        # The sample is dense, so the page around it must speak against an unrelated script.
        spacing = (
            0
            if max(letters, default="") >= NON_LATIN
            else len(document.body) // len(sample.high.positions)
        )
        verdict = judge_legacy(
            sample, declarations, testimony, options, Surroundings(letters, spacing)
        )
        return challenge(sample, verdict, testimony, options)


class _Reader:
    """The second pass: decode each block."""

    def __init__(self, survey: _Survey, legacy: str, mostly_utf8: bool, log: RepairLog) -> None:
        self.found_utf8 = False
        self._survey, self._legacy, self._mostly_utf8, self._log = survey, legacy, mostly_utf8, log
        self._switch = SWITCH if is_single_byte(legacy) else SWITCH_IN_CJK
        self._cut_allowance = CUT_IN_UTF8_PAGE if mostly_utf8 else 0.0

    def read(self, block: bytes, words: Words) -> str:
        main = UTF8 if self._mostly_utf8 else self._legacy
        if not words.raw:
            self.found_utf8 |= self._mostly_utf8
            return decode(block, main)
        in_utf8 = self._choose(words)
        self.found_utf8 |= any(in_utf8)
        pieces = []
        count = len(in_utf8)
        edges = [0, *(i for i in range(1, count) if in_utf8[i] != in_utf8[i - 1]), count]
        for first, end in zip(edges, edges[1:], strict=False):
            start = words.starts[first] + 1 if first else 1
            data = words.padded[start : words.starts[end] + 1 if end < count else -1]
            encoding = UTF8 if in_utf8[first] else self._legacy
            text = decode(data, encoding)
            is_stray = (
                encoding != main
                and main == UTF8
                and end - first < 3
                and (is_single_byte(encoding) or LOST in text)
            )
            if is_stray or (encoding == UTF8 and not all(words.is_valid[first:end])):
                stray_encoding = self._legacy if is_single_byte(self._legacy) else WESTERN
                leads = frozenset() if is_stray else self._survey.leads
                text = salvage(data, stray_encoding, leads, self._log)
            if encoding != main and not is_stray:
                example = data[: words.ends[first] - start + EXAMPLE_LENGTH]
                self._log.note(
                    Step.MIXED, encoding, main, 1, decode(example, main), text[: len(example)]
                )
            pieces.append(text)
        return "".join(pieces)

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
