"""Choose an encoding: the entrant whose head start and words together cost the fewest bits."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple, Self

from scrapy_charset.decoding import BEYOND_ASCII, UTF8, decode, is_single_byte
from scrapy_charset.detect.context import context_losses
from scrapy_charset.detect.entrants import entrants
from scrapy_charset.detect.priors import (
    Circumstances,
    LabelWeights,
    head_starts,
    hinted_languages,
    sparseness_of,
)
from scrapy_charset.detect.second_detector import second_opinion
from scrapy_charset.detect.verdict import Verdict, weigh
from scrapy_charset.document import Document
from scrapy_charset.kernels.layout import NO_SCRIPT, STEPS_PER_BIT
from scrapy_charset.kernels.mixed import Splitter
from scrapy_charset.kernels.race import Race
from scrapy_charset.kernels.words import Words
from scrapy_charset.labels.declarations import Declarations
from scrapy_charset.model.alphabets import alphabet_of, script_of_letter
from scrapy_charset.model.text_model import PerThread, groups_of, new_lattice
from scrapy_charset.model.ways import as_rows
from scrapy_charset.model.weights import steps, weights
from scrapy_charset.options import Options
from scrapy_charset.provenance import Detection

# More words mostly repeat what these show of how well the winner fits.
FITTED_WORDS = 8
SCRIPT_SAMPLE = 6

Standing = tuple[int, int, int]  # an entrant, its loss, and the digest of its text

_NO_GROUPS = groups_of(b"")


def _new_kernels() -> tuple[Race, Splitter]:
    race = Race(new_lattice(), Words(), as_rows(entrant.way for entrant in entrants()))
    return race, Splitter(race)


_kernels = PerThread(_new_kernels)


class Winner(NamedTuple):
    """`entrant` is its number."""

    verdict: Verdict
    entrant: int


class Contest:
    """The words of one body, for as long as its `with` block lasts."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._race, self.splitter = _kernels.own
        self.words = self._race.words

    def __enter__(self) -> Self:
        self.words.open(self.document.body, groups_of(self.document.body))
        self.document.high_bytes = self.words.survey(self.document.is_utf8)
        return self

    def __exit__(self, *_: object) -> None:
        self.words.open(b"", _NO_GROUPS)

    def run(self, declarations: Declarations, named: LabelWeights, options: Options) -> Winner:
        document, words = self.document, self.words
        case = Circumstances(
            named,
            options,
            document.is_utf8,
            words.valid_words > words.bad_words,
            hinted_languages(document, declarations),
            sparseness_of(len(document.body), words.high_bytes),
            self._script_of_utf8_words(),
        )
        priors, unprompted, trusted = head_starts(case)
        left = self._with_context(self._race.run(priors, trusted), priors)
        # Entrants that give the same text are no rivals.
        by_text: dict[int, tuple[int, int]] = {}
        for total, number, digest in sorted([(priors[n] + loss, n, d) for n, loss, d in left]):
            by_text.setdefault(digest, (total, number))
        numbers = {entrants()[n].encoding: n for _, n in reversed(by_text.values())}
        costs = {entrants()[n].encoding: t / STEPS_PER_BIT for t, n in reversed(by_text.values())}
        by = "cchardet" if self._hear_witness(costs) else "byte-model"
        winner = numbers[min(costs, key=costs.__getitem__)]
        unlabelled = min([(unprompted[n] + loss, n) for n, loss, _ in left])[1]
        if by == "cchardet":
            unlabelled = winner
        is_named = any(document.reads_alike(name, entrants()[winner].encoding) for name, _ in named)
        doubt = 0.0 if is_named or document.is_utf8 else self._doubt_about(winner)
        return Winner(weigh(costs, _detection(unlabelled, by, document.high_bytes), doubt), winner)

    def _with_context(self, left: list[Standing], priors: memoryview) -> list[Standing]:
        """The plain words beside the others are read only where they could change the winner."""
        least, best = min([(priors[n] + loss, digest) for n, loss, digest in left])
        most = steps(weights()["most_from_context"])
        if all(d == best or priors[n] + loss > least + most for n, loss, d in left):
            return left
        losses = context_losses(self.document.body, self._telling_spans(), [n for n, _, _ in left])
        return [(n, loss + min(losses[n], most), digest) for n, loss, digest in left]

    def _script_of_utf8_words(self) -> int:
        """In a mixed body, the words that are UTF-8 are a hint to the script of the others."""
        words, body = self.words, self.document.body
        if self.document.is_utf8 or words.valid_words < words.bad_words:
            return NO_SCRIPT
        starts = words.utf8[: 2 * words.utf8_count : 2]
        text = decode(b" ".join([body[start : start + SCRIPT_SAMPLE] for start in starts]), UTF8)
        scripts = Counter(map(script_of_letter, BEYOND_ASCII.findall(text)))
        return max(scripts.keys() - {NO_SCRIPT}, key=scripts.__getitem__, default=NO_SCRIPT)

    def _hear_witness(self, costs: dict[str, float]) -> bool:
        """cchardet is asked only where its word could change the winner. Says whether it did."""
        worth, best = weights()["witness"], min(costs.values())
        close = [name for name, cost in costs.items() if cost < best + worth]
        if len(close) < 2 or not (opinion := second_opinion(self._telling_words())):
            return False
        for name in close:
            if self.document.reads_alike(opinion, name):
                costs[name] -= worth
                return costs[name] + worth > best
        return False

    def _telling_spans(self) -> list[tuple[int, int]]:
        spans = self.words.telling
        return [(spans[2 * n], spans[2 * n + 1]) for n in range(self.words.count)]

    def _telling_words(self) -> bytes:
        return b" ".join([self.document.body[start:end] for start, end in self._telling_spans()])

    def misfit_of(self, entrant: int) -> float:
        """The bits that each high byte costs beyond good text, taking a few bytes to be good."""
        excess, high_bytes = self._race.misfit(entrant, FITTED_WORDS)
        return excess / STEPS_PER_BIT / (high_bytes + FITTED_WORDS / 2)

    def _doubt_about(self, entrant: int) -> float:
        """The chance that no entrant is right: the best of several bad readings is not sure."""
        bits = weights()["doubt_base"] + weights()["doubt_per_misfit"] * self.misfit_of(entrant)
        return float(1 / (1 + 2 ** min(-bits, 60)))


@lru_cache(maxsize=1024)
def _detection(number: int, by: str, high_bytes: bytes) -> Detection:
    """Its language is the likeliest of those that have the most of these letters."""
    entrant = entrants()[number]
    if entrant.encoding == UTF8:
        return Detection(UTF8, "structure")
    letters = set(decode(high_bytes, entrant.encoding).lower() * is_single_byte(entrant.encoding))
    languages = (hypothesis.language for hypothesis in entrant.hypotheses)
    best = max(
        languages, key=lambda name: len(letters.intersection(alphabet_of(name))), default=None
    )
    return Detection(entrant.encoding, by, best)


def likeliest_encoding(document: Document, options: Options) -> str:
    """By the bytes alone."""
    if document.is_utf8:
        return UTF8
    with Contest(document) as contest:
        return contest.run(Declarations(), (), options).verdict.encoding
