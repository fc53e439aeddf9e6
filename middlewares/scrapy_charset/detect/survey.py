"""A first pass over mixed bytes: how much is UTF-8, and what encoding the rest is in."""

from collections.abc import Iterable
from itertools import compress

from scrapy_charset.decoding import LOST, NON_LATIN, UTF8, WESTERN, decode, is_single_byte
from scrapy_charset.detect.legacy import Surroundings, judge_legacy
from scrapy_charset.detect.priors import LabelWeights
from scrapy_charset.detect.unmodelled import weigh_unmodelled
from scrapy_charset.detect.verdict import Verdict
from scrapy_charset.detect.words import Words, familiar_leads, is_foreign, is_lower_cased
from scrapy_charset.document import Document
from scrapy_charset.labels.declarations import Declarations
from scrapy_charset.options import Options
from scrapy_charset.provenance import Detection

# Most foreign bytes in a UTF-8 page were pasted from a Western Windows machine.
PASTED_FROM_WINDOWS = 2.0
# Enough foreign words to tell their encoding, and enough characters a block to know the alphabet.
FOREIGN_SAMPLE = 2000
ALPHABET_SAMPLE = 4000


class Survey:
    def __init__(self, all_words: Iterable[Words]) -> None:
        self.utf8_words = self.foreign_words = 0
        self.leads: frozenset[int] = frozenset()
        self._alphabet: set[str] = set()
        self._sample: list[bytes] = []
        self._latest: tuple[Words | None, list[bool]] = None, []
        for words in all_words:
            self._alphabet.update(words.valid_text()[:ALPHABET_SAMPLE])
            self.leads = familiar_leads("".join(self._alphabet))
            foreign = self.foreign_in(words)
            self.foreign_words += sum(foreign)
            self.utf8_words += len(foreign) - sum(foreign)
            if not foreign and not words.block.isascii():  # too long to split into words
                self.utf8_words += decode(words.block[:256], UTF8).count(LOST) < 8
            if len(self._sample) < FOREIGN_SAMPLE:
                self._sample += compress(words.raw, foreign)

    @property
    def is_lower_cased(self) -> bool:
        """Whether the foreign words are UTF-8 that was put in lower case as if it were Latin-1."""
        return self.utf8_words > 0 and is_lower_cased(b"".join(self._sample))

    def foreign_in(self, words: Words) -> list[bool]:
        """Which of the words are certainly in another encoding."""
        if words is not self._latest[0]:
            # Most such words have no UTF-8 in them and no cut character at the end.
            suspicious = self.leads | {0xE2}
            foreign = [
                not valid
                and (
                    (len(word) == len(raw) and suspicious.isdisjoint(raw[-3:]) and 0x80 not in raw)
                    or is_foreign(word, self.leads)
                )
                for word, raw, valid in zip(words.as_utf8, words.raw, words.is_valid, strict=True)
            ]
            self._latest = words, foreign
        return self._latest[1]

    def judge(
        self,
        document: Document,
        declarations: Declarations,
        label_weights: LabelWeights,
        options: Options,
    ) -> Verdict:
        if not self._sample:
            named_or_usual = next((n for n, _ in label_weights if is_single_byte(n)), WESTERN)
            return Verdict(named_or_usual, Detection(named_or_usual, "structure"))
        sample = Document(b"".join(self._sample), document.url)
        if self.is_lower_cased:
            return Verdict(WESTERN, Detection(WESTERN, "structure"))
        named = dict(label_weights)
        is_utf8_page = self.utf8_words >= self.foreign_words or (self.utf8_words and UTF8 in named)
        if is_utf8_page and WESTERN not in named:
            label_weights = (*label_weights, (WESTERN, PASTED_FROM_WINDOWS))
        letters = {c for c in self._alphabet if c.isalpha() and not c.isascii()}
        # The sample is dense, so the page around it must speak against an unrelated script.
        is_latin = max(letters, default="") < NON_LATIN
        spacing = len(document.body) // len(sample.high.positions) if is_latin else 0
        verdict = judge_legacy(
            sample, declarations, label_weights, options, Surroundings(letters, spacing)
        )
        return weigh_unmodelled(sample, verdict, label_weights, options)
