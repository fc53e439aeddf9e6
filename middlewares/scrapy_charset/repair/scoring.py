"""The bits that a reading saves against the text as it is.

The text as it is may be in any language, or in none. A reading must be good text in its own right,
in a language that uses its encoding. Only whole, exact UTF-8 has so much structure that it may be
odd text too.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import category

from scrapy_charset.decoding import UTF8, WESTERN
from scrapy_charset.model.text_model import (
    Languages,
    costs_of,
    languages_for,
    rarity_of,
    usual_cost,
)
from scrapy_charset.model.unknown_language import without_habits
from scrapy_charset.model.weights import weights
from scrapy_charset.repair.channels import Reading

# A reading that saves this much beyond its prior needs no closer look.
BEYOND_DOUBT = 40.0
# The rarity of a character that people often write.
EVERYDAY = 19.0

_CUT = re.compile(
    "(?:(?<![A-Za-z])[Â-ß]|(?<![A-Za-z])[à-ï][\x80-\xbf\u0152-\u02dc\u2013-\u2122]?)$"
)
_MARK_IN_WORD = re.compile(r"[Â-ð]\?{1,2}[A-Za-z]")
_NO_HABIT = re.compile("(?<![A-ZÀ-Þ])(?:[ÂÃ][\xa1-\xbf]|Ã\xa0)")
# The last letter of a word and the signs after it can spell UTF-8, as in `PÅ…` and `é »`.
_SIGN = "[\xa0-\xbf\u2013-\u2122]"
LOOK_ALIKE = re.compile(
    rf"(?:(?<=[A-Z])[Ä-Þ]|(?<![^\s«“„‘(>])[Ä-ÍÒ-Þ]|(?<![^\sa-z])[à-ï][\xa0´…»”]){_SIGN}"
    r"(?!(?!(?<=’)s\b)[^\W\d])"
)
_MARK_WITHOUT_LETTER = re.compile(r"[\u0300-\u036f](?<![^\W\d].)(?<![\u0300-\u036f].)")
# The control codes that are quotes, dashes and dots in windows-1252 are at home anywhere.
_DOUBTFUL_CONTROL = re.compile("[\x80-\x83\x86-\x90\x98-\x9f]")


class Candidate(NamedTuple):
    """`gain` is what the reading saves against the text as it is, before its channel's prior."""

    gain: float
    reading: Reading


class _Costs:
    """Collects texts, so that all are scored in one call, and each only once."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[str, int, bool], int] = {}
        self._costs: list[float] = []

    def ask(self, text: str, languages: Sequence[int], strict: bool = False) -> list[int]:
        return [self._jobs.setdefault((text, n, strict), len(self._jobs)) for n in languages]

    def least(self, numbers: list[int]) -> float:
        if not self._costs:
            self._costs = costs_of(*zip(*self._jobs, strict=True))
        return min(map(self._costs.__getitem__, numbers))


_ANY = (Languages.ANY,)


def scored(
    texts: Sequence[str], readings: Sequence[list[Reading]], is_shown: bool
) -> list[list[Candidate]]:
    """A first look under the pooled languages, and a closer one at readings that may win.

    Damage that `is_shown` elsewhere on the page needs less to be sure of.
    """
    if not any(readings):
        return [[] for _ in texts]
    costs, plans = _Costs(), []
    for text, found in zip(texts, readings, strict=True):
        may_be_odd = not any(reading.channel.case for reading in found)
        meant = [costs.ask(r.scored, _ANY, not (may_be_odd and _is_exact(r))) for r in found]
        plans.append((costs.ask(text, _ANY) if found else [], meant))
    closer = _Costs()
    looks: list[list[Candidate | _CloseLook]] = []
    for text, found, (seen, meant) in zip(texts, readings, plans, strict=True):
        some = [
            Candidate(
                costs.least(seen) - costs.least(numbers) - _damage_bits(text, reading), reading
            )
            for reading, numbers in zip(found, meant, strict=True)
        ]
        best = max([gain - reading.channel.prior for gain, reading in some], default=0.0)
        some = [c for c in some if c.gain - c.reading.channel.prior >= best - BEYOND_DOUBT]
        is_utf8 = len(some) == 1 and some[0].reading.channel.written == UTF8
        is_sure = best > 0 if is_shown else is_utf8 and best > BEYOND_DOUBT
        if is_sure or best < -BEYOND_DOUBT:
            looks.append([*some])
        else:
            looks.append([_CloseLook(closer, text, reading, found) for _, reading in some])
    return [[c.candidate() if isinstance(c, _CloseLook) else c for c in some] for some in looks]


def _is_exact(reading: Reading) -> bool:
    is_whole_utf8 = _is_common(reading) and not reading.switches and _has_structure(reading)
    return is_whole_utf8 or (reading.channel.is_certain and not _adds_letter(reading))


def _adds_letter(reading: Reading) -> bool:
    return any(seen != meant and any(map(str.isalpha, meant)) for seen, meant in reading.parts)


def _is_common(reading: Reading) -> bool:
    channel = reading.channel
    return (channel.written, channel.read, channel.case, reading.wear_bits) == (
        UTF8,
        WESTERN,
        None,
        0,
    )


def _has_structure(reading: Reading) -> bool:
    """One sequence can spell UTF-8 by chance, as `É¿` does, unless it is an everyday character."""
    new = {c for seen, meant in reading.parts if seen != meant for c in meant[:200] if c > "\x7f"}
    return len(new) > 1 or all(
        rarity_of(c) < EVERYDAY or (c > "\u2000" and category(c)[0] in "PS") for c in new
    )


def _damage_bits(text: str, reading: Reading) -> float:
    tuned, switches, look_alikes = weights(), reading.switches, 0
    if switches and reading.channel.written == UTF8 and _CUT.search(reading.scored[-3:]):
        switches += 3  # beside garbled text, this is no sound letter
    elif _is_common(reading):  # a garbled value in a sound template has its two switches free
        switches = max(0, switches - 2)
    else:
        switches += 3 * len(_MARK_WITHOUT_LETTER.findall(reading.scored))
    if reading.channel.written == UTF8:
        look_alikes = sum([found not in reading.scored for found in LOOK_ALIKE.findall(text)])
    return reading.wear_bits + tuned.switch * switches + tuned.look_alike * look_alikes


class _CloseLook:
    def __init__(self, costs: _Costs, text: str, reading: Reading, rivals: list[Reading]) -> None:
        self._costs, self._reading = costs, reading
        self._damage_bits = _damage_bits(text, reading)
        channel, meant = reading.channel, reading.scored
        is_legacy = channel.written != UTF8 and not channel.is_certain
        languages = (channel.languages,) if is_legacy else languages_for(meant)
        strict = not _is_exact(reading) or any(rival.channel.case for rival in rivals)
        self._meant = costs.ask(meant, languages, strict)
        has_marks = reading.wear_bits > 0 and _MARK_IN_WORD.search(text) is not None
        self._seen = costs.ask(text, list({*languages_for(text), *languages}), has_marks)
        # No language has the habit of "Ã©", unless in a word of capitals.
        is_unheard_of = _is_common(reading) and _NO_HABIT.search(text) is not None
        self._unheard_of_bits = weights().new_habit * is_unheard_of
        is_habit = not (has_marks or is_unheard_of)
        if channel.is_certain:
            is_habit = _DOUBTFUL_CONTROL.search(text) is not None
        plain, self._habit_bits = without_habits(text) if is_habit else (text, 0.0)
        self._plain = costs.ask(plain, _ANY, has_marks)
        # Exact UTF-8 may be in an unknown language too, and so may the sound words beside it.
        is_free = _is_common(reading) and _has_structure(reading)
        plain, self._own_habit_bits = without_habits(meant) if is_free else (meant, math.inf)
        self._plain_meant = costs.ask(plain, _ANY, strict) if is_free else self._meant
        changed = [word for word in meant.split() if not word.isascii()] if is_legacy else []
        self._changed = " ".join(changed)
        has_word = any(len(word) > 1 for word in meant.split())
        self._adds_letter = has_word and any(map(str.isalpha, set(self._changed).difference(text)))
        self._own = costs.ask(self._changed, languages, True) if changed else []

    def candidate(self) -> Candidate:
        least = self._costs.least
        as_it_is = min(least(self._seen), least(self._plain) + self._habit_bits)
        as_text = min(least(self._meant), least(self._plain_meant) + self._own_habit_bits)
        as_meant = as_text + self._damage_bits + self._oddness()
        return Candidate(as_it_is + self._unheard_of_bits - as_meant, self._reading)

    def _oddness(self) -> float:
        """Legacy bytes have no structure to confirm a guess, so what is odd in it counts twice."""
        if not self._own:
            return 0.0
        excess = max(0.0, self._costs.least(self._own) - usual_cost(self._changed))
        return excess if self._adds_letter else excess + weights().symbols_only
