"""One layer of damage: for each field, the reading that costs the fewest bits, if any does.

    bits(true text) + bits(this kind of damage) + bits(each switch between sound and damaged)

"No damage" is one of the candidates. The fields of a page are evidence for each other.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from scrapy_charset.decoding import LOST, UTF8
from scrapy_charset.model.alphabets import alphabet_of
from scrapy_charset.model.known_words import FIRST_UNSPACED
from scrapy_charset.model.weights import weights
from scrapy_charset.options import Options
from scrapy_charset.repair.candidates import Prose, candidates_of, could_give
from scrapy_charset.repair.channels import Channel, Reading
from scrapy_charset.repair.scoring import BEYOND_DOUBT, Candidate
from scrapy_charset.repair.siblings import likeliest_sibling

# This many suspects are searched through every channel, and what they show is tried on the rest.
FIRST_BATCH, BATCH = 4, 12
# Searching every channel is slow, so a document gets this many batches, and one more for each
# so many characters. The weakest suspects are last in line.
FREE_BATCHES = 5
SOUND_BATCHES = 3
CHARACTERS_PER_BATCH = 100_000
MOST_PAGE_CHANNELS = 4
# A column is searched until a whole batch of this size is sound.
COLUMN_BATCH = 32
# Against the whole page being misread: the most bits of an odd field, and those of good text.
ODD_FIELD, GOOD_TEXT = 2.0, 15.0
FEW_FIELDS = 30
FIELDS_PER_ODD_ONE = 10
SMALL_PAGE = 60
MOST_TELLING_LETTERS = 2
ALPHABET_SAMPLE = 20_000


class Context(NamedTuple):
    """Where some fields stand. For a column, `column_size` counts its values beyond ASCII.

    Unless it `may_change` the text, what could be restored is reported as unreadable.
    """

    options: Options
    language: str | None = None
    column_size: int = 0
    may_change: bool = True


class Layer(NamedTuple):
    """By the index of their field. `whole_page` is the channel that all fields went through."""

    readings: dict[int, Reading]
    unreadable: set[int]
    whole_page: Channel | None


def search(fields: Sequence[Prose], suspects: Sequence[int], context: Context) -> Layer:
    """`suspects` index the fields that the scan has flagged, the worst first."""
    page = _Page(fields, suspects, context)
    if context.column_size:
        return page.search_column()
    batch: list[int] = []
    waiting = list(suspects)
    size = sum([len(field.text) for field in fields])
    for number in range(FREE_BATCHES + size // CHARACTERS_PER_BATCH):
        if not waiting or (number >= SOUND_BATCHES and not page.shows_damage):
            break
        # The first few often show what is wrong with all.
        count = BATCH if page.shows_damage else FIRST_BATCH
        batch, waiting = waiting[:count], waiting[count:]
        if page.search_every_channel(batch):
            waiting = [index for index in waiting if not page.is_explained(index)]
    layer = page.decide()
    # Those that were never searched are taken to be like the last that were.
    if waiting and any(index in layer.readings or index in layer.unreadable for index in batch):
        layer.unreadable.update(index for index in waiting if index not in layer.readings)
    return layer


class _Page:
    def __init__(self, fields: Sequence[Prose], suspects: Sequence[int], context: Context):
        self._fields, self._suspects, self._language = fields, suspects, context.language
        self._is_column = context.column_size > 0
        self._size = max(len(fields), context.column_size)
        self._found: dict[int, list[Candidate]] = {}
        self._searched: set[int] = set()
        self.shows_damage = False
        self._page_channels: list[Channel] = []

    def search_column(self) -> Layer:
        """Rows come from many places, so one kind of damage says little against another."""
        found: list[list[Candidate]] = []
        for start in range(0, len(self._suspects), COLUMN_BATCH):
            batch = self._search(self._suspects[start : start + COLUMN_BATCH])
            found += batch
            if not _shows_damage(batch):
                break
        self._try_on_others(found)
        return self.decide()

    def search_every_channel(self, batch: list[int]) -> bool:
        """Whether the page has shown damage, which is then looked for in all other fields."""
        found = self._search(batch)
        self.shows_damage |= _shows_damage(found)
        if len(self._fields) > 1:
            self._try_on_others(found)
        return bool(self._page_channels)

    def _search(self, batch: Sequence[int]) -> list[list[Candidate]]:
        found = candidates_of([self._fields[index] for index in batch])
        self._found.update(zip(batch, found, strict=True))
        self._searched.update(batch)
        return found

    def _try_on_others(self, found: list[list[Candidate]]) -> None:
        support: Counter[Channel] = Counter()
        for some in found:
            for gain, reading in some:
                if gain > max(0, max(g for g, _ in some) - weights().switch):
                    support[reading.channel] += round(gain)
        shown = [
            channel
            for channel in sorted(support, key=lambda channel: channel.prior - support[channel])[:2]
            if support[channel] > channel.prior and not channel.is_certain
            if channel not in self._page_channels
        ]
        if not self._is_column:  # its rows may come from both
            shown = [likeliest_sibling(channel, self._suspect_text) for channel in shown]
        shown = [channel for channel in dict.fromkeys(shown) if channel not in self._page_channels]
        # On a page that is mostly sound, what the scan has dismissed stays dismissed.
        suspects = set(self._suspects)
        is_likely_whole = self._size < SMALL_PAGE or len(suspects) * FEW_FIELDS > self._size
        if self._is_column:
            is_likely_whole = 2 * len(self._fields) > self._size
        for channel in shown[: MOST_PAGE_CHANNELS - len(self._page_channels)]:
            self._page_channels.append(channel)
            others = [
                index
                for index, field in enumerate(self._fields)
                if not (index in self._searched or field.text.isascii() or self.is_explained(index))
                if is_likely_whole or index in suspects
            ]
            if self._is_column and channel.written == UTF8 and not is_likely_whole:
                # Misread UTF-8 that the scan can hardly see is worn, and is slow to try.
                others = list(filter(set(others).__contains__, self._suspects))[:COLUMN_BATCH]
            found = candidates_of([self._fields[index] for index in others], channel)
            for index, some in zip(others, found, strict=True):
                self._found.setdefault(index, []).extend(some)

    @cached_property
    def _suspect_text(self) -> str:
        return " ".join([self._fields[index].raw_part for index in self._suspects])

    def is_explained(self, index: int) -> bool:
        """Mending its controls explains no field: they may be bytes of other damage."""
        found = self._found.get(index, ())
        return any(
            r.is_whole and not r.channel.is_certain and g > r.channel.prior for g, r in found
        )

    def decide(self) -> Layer:
        best = {index: self._ranked(index, {})[:2] for index, some in self._found.items() if some}
        # Damage behind escapes says nothing about the raw text beside it, nor the other way round.
        shown = Counter(
            (ranked[0].reading.channel, self._fields[index].is_all_escaped)
            for index, ranked in best.items()
            if ranked[0].gain > 0
        )
        if len(best) > 1 and shown:
            for index, ranked in best.items():
                own = ranked[0].reading.channel if ranked[0].gain > 0 else None
                if len(ranked) > 1 or not own:
                    best[index] = self._ranked(index, self._priors(index, shown, own))[:2]
        layer = Layer({}, set(), None)
        for index, (first, *second) in best.items():
            if first.gain > 0:
                if second and first.gain - second[0].gain < weights().lead_over_rival:
                    layer.unreadable.add(index)
                else:
                    layer.readings[index] = first.reading
        return self._as_whole_page(layer)

    def _priors(
        self, index: int, shown: Counter[tuple[Channel, bool]], own: Channel | None
    ) -> dict[Channel, float]:
        """A channel is as likely as its share of the other fields."""
        priors = {}
        for (channel, is_escaped), count in shown.items():
            others = count - (channel is own)
            if others and is_escaped == self._fields[index].is_all_escaped:
                share = math.log2(max(1, (self._size - others) / others))
                priors[channel] = min(channel.prior, share)
        return priors

    def _ranked(self, index: int, priors: dict[Channel, float]) -> list[Candidate]:
        """Each different text once, with all that speaks for and against it, the best first."""
        found = self._found[index]
        if len(found) == 1 and found[0].gain > BEYOND_DOUBT:
            return [Candidate(found[0].gain - found[0].reading.channel.prior, found[0].reading)]
        ranked: dict[str, Candidate] = {}
        for gain, reading in found:
            gain -= priors.get(reading.channel, reading.channel.prior)
            if abs(gain) < BEYOND_DOUBT:
                gain += self._familiarity(self._fields[index].text, reading.scored)
            if reading.scored not in ranked or gain > ranked[reading.scored].gain:
                ranked[reading.scored] = Candidate(gain, reading)
        first, *others = sorted(ranked.values(), key=lambda candidate: -candidate.gain)
        # Undoing more or less of the same damage makes no rival, nor does a first step towards it.
        own = first.reading.channel
        rivals = [
            Candidate(gain, reading)
            for gain, reading in others
            if (reading.channel.written, reading.channel.read) != (own.written, own.read)
            and not reading.channel.is_certain
        ]
        return [first, *rivals]

    def _familiarity(self, seen: str, meant: str) -> float:
        letters, words = self._alphabet
        if not letters:
            return 0.0
        before, after = _letters(seen), _letters(meant)
        strangers = len(before - after - letters) - 2 * len(after - before - letters)
        if words:
            strangers -= 3 * bool(words & (set(seen.lower().split()) - set(meant.lower().split())))
        bound = MOST_TELLING_LETTERS
        return weights().familiar_letter * max(-2 * bound, min(bound, strangers))

    @cached_property
    def _alphabet(self) -> tuple[set[str], set[str]]:
        """The letters of the language and of the sound text, and the one-letter words."""
        letters, words = alphabet_of(self._language)
        cleared = {i for i in self._searched if all(gain < 0 for gain, _ in self._found[i])}
        suspects = set(self._suspects) - cleared
        sound = [field.text for index, field in enumerate(self._fields) if index not in suspects]
        return _letters("".join(sound)[:ALPHABET_SAMPLE] + letters), set(words)

    def _as_whole_page(self, layer: Layer) -> Layer:
        """If one channel gives all the raw text, it may explain even fields that say little."""
        if not self._page_channels:
            return layer
        raw = [i for i, f in enumerate(self._fields) if not (f.is_all_escaped or f.text.isascii())]
        readings = {channel: self._whole_readings(channel, raw) for channel in self._page_channels}
        totals = {c: sum([g for g, _ in some.values()]) for c, some in readings.items() if some}
        if not totals:
            return layer
        channel = max(totals, key=lambda channel: totals[channel] - channel.prior)
        if not self._is_likelier_whole(channel, readings[channel], layer):
            return layer
        whole = {index: reading for index, (_, reading) in readings[channel].items()}
        return Layer(layer.readings | whole, layer.unreadable - whole.keys(), channel)

    def _is_likelier_whole(
        self, channel: Channel, found: dict[int, Candidate], layer: Layer
    ) -> bool:
        """Whether `found`, a reading of every field, is better than the choices in `layer`."""
        # A lone letter, as in an index, is as good in one alphabet as in another.
        found = {
            index: candidate
            for index, candidate in found.items()
            if candidate.gain > 0 or len(self._fields[index].text.strip()) > 1
        }
        # A garbled page has odd fields of its own. Only good text speaks firmly against it.
        total = sum([max(gain, -ODD_FIELD) for gain, _ in found.values()]) - channel.prior
        suspects = {index for index in self._suspects if LOST not in self._fields[index].text}
        against = sum(
            gain < -GOOD_TEXT and index not in suspects and bool(_letters(self._fields[index].text))
            for index, (gain, _) in found.items()
        )
        if total < weights().whole_page or against > len(found) // FIELDS_PER_ODD_ONE:
            return False
        regret, kinds = 0.0, Counter[Channel | None]()
        for index, (gain, reading) in found.items():
            chosen = layer.readings.get(index)
            kinds[chosen and chosen.channel] += 1
            if not chosen or chosen.scored != reading.scored:
                own = next((g for g, r in self._found.get(index, ()) if r is chosen), 0)
                regret += min(ODD_FIELD, own - gain)
        bits_to_say_which = sum([n * math.log2(len(found) / n) for n in kinds.values()])
        return regret <= bits_to_say_which + weights().whole_page

    def _whole_readings(self, channel: Channel, indexes: list[int]) -> dict[int, Candidate]:
        """Empty unless every field either is as the channel leaves it, or has a reading in it."""
        found, missing = {}, []
        for index in indexes:
            if own := _best_whole(self._found.get(index, ()), channel):
                found[index] = own
            elif not could_give(channel, self._fields[index]):
                return {}
            else:
                missing.append(index)
        others = candidates_of([self._fields[index] for index in missing], channel)
        best = (_best_whole(some, channel) for some in others)
        return found | {index: own for index, own in zip(missing, best, strict=True) if own}


def _shows_damage(found: list[list[Candidate]]) -> bool:
    return any(gain > reading.channel.prior for some in found for gain, reading in some)


def _best_whole(found: Sequence[Candidate], channel: Channel) -> Candidate | None:
    own = [c for c in found if c.reading.channel is channel and c.reading.is_whole]
    return max(own, key=lambda candidate: candidate.gain, default=None)


def _letters(text: str) -> set[str]:
    return {c for c in set(text.lower()) if "\x7f" < c < FIRST_UNSPACED and c.isalpha()}
