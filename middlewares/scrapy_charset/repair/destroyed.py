"""Letters that were replaced by a mark for good, as in `S?o Paulo` and `?????? ???`."""

import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from scrapy_charset.decoding import NON_LATIN
from scrapy_charset.model.text_model import costs_of
from scrapy_charset.model.weights import weights
from scrapy_charset.repair.channels import destroyed_marks

# Tried in place of a mark. The commonest letters beyond ASCII in Latin scripts, and an apostrophe.
STAND_INS = "éáíóúãõçñäöüßèàêôåøæłęążśčšžřěýığşăő’"
# So many marks after a word are only emphasis.
EMPHASIS = 4
# The words of a field, the words of a page, and the marks of a word that are looked at.
MOST_WORDS, MOST_FILLED, MOST_MARKS = 6, 100, 3


class _Patterns(NamedTuple):
    first_character: re.Pattern[str]
    any_sign: re.Pattern[str]
    run: re.Pattern[str]
    word: re.Pattern[str]
    mark: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    """A mark that is itself a letter counts only in runs."""
    any_mark = f"[{re.escape(''.join(destroyed_marks()))}]"
    mark = f"[{re.escape(''.join(m for m in destroyed_marks() if not m.isalpha()))}]"
    letter = "[A-Za-zÀ-ÖØ-öø-ÿ]"
    signs = (f"{any_mark}{{2}}", mark + letter, *map(re.escape, destroyed_marks(several=True)))
    word = (
        rf"(?<![^\s\"'(«“‘>-])(?={letter}{{0,30}}+{mark}{{1,2}}{letter})"
        rf"(?:{letter}|{mark}){{2,30}}+(?![=/\w]|\.\w)"
    )
    # A plain set of characters is found several times faster than the signs themselves.
    first = f"[{re.escape(''.join(m[0] for m in (*destroyed_marks(), *destroyed_marks(True))))}]"
    return _Patterns(*map(re.compile, (first, "|".join(signs), rf"({any_mark})\1++", word, mark)))


def may_be_destroyed(text: str) -> bool:
    patterns = _patterns()
    return bool(patterns.first_character.search(text) and patterns.any_sign.search(text))


def has_word_or_run(text: str) -> bool:
    """Whether `gains_of()` would have anything to weigh."""
    return _patterns().word.search(text) is not None or _run_gain(text) > 0


def is_only_marks(text: str) -> bool:
    """Whether a run of marks is all that there is beyond ASCII, which leaves nothing to restore."""
    found = may_be_destroyed(text) and _patterns().run.search(text)
    if not found or found[1].isascii() or not text.replace(found[1], "").isascii():
        return False
    return gains_of([text])[0] > 0


def gains_of(texts: Sequence[str]) -> list[float]:
    """For each text, the bits by which destroyed letters explain it better than sound text does."""
    words = [[found[0] for found in _patterns().word.finditer(text)][:MOST_WORDS] for text in texts]
    # A question mark opens many a search pattern, so such a word counts only beside another.
    words = [[] if len(some) == 1 and some[0].rfind("?") == 0 else some for some in words]
    gains = _word_gains(list(dict.fromkeys(word for some in words for word in some)))
    return [
        math.inf
        if any(mark in text for mark in destroyed_marks(several=True))
        else _run_gain(text)
        + sum(gains[word] for word in dict.fromkeys(some))
        - weights().destroyed
        for text, some in zip(texts, words, strict=True)
    ]


def _run_gain(text: str) -> float:
    """A run counts unless it is where emphasis would be: at the end of a word or of a sentence."""
    marks = 0
    for run in _patterns().run.finditer(text):
        before, after = text[max(0, run.start() - 2) : run.start()], text[run.end() : run.end() + 1]
        if run[1] < " " or (after.isalnum() and not before[-1:].isalpha()):
            marks += len(run[0])
        elif before[-1:].isalpha() or before[-1:] in ("!", ")"):
            marks += max(0, len(run[0]) - EMPHASIS) if after.isalnum() else 0
        else:
            marks += max(0, len(run[0]) - EMPHASIS * before[:1].isalpha())
    # Whatever destroys letters leaves no other script behind.
    if marks and any(c >= NON_LATIN and c.isalpha() for c in text[:1000]):
        return 0.0
    return marks * weights().destroyed_letter


def _word_gains(words: list[str]) -> dict[str, float]:
    """Marks are filled in one at a time, each with the letter that fits best."""
    gains = dict.fromkeys(words, weights().destroyed_letter)
    filled = {word: word for word in words[:MOST_FILLED]}
    # A sound question mark may only lack the space after it.
    spellings = [*filled, *(word.replace("?", "? ") for word in filled)]
    found = costs_of(spellings, strict=[True] * len(spellings))
    costs = {
        word: min(as_it_is, with_spaces + weights().switch * word.count("?") ** 2)
        if "?" in word and word[0] != "?"
        else as_it_is
        for word, as_it_is, with_spaces in zip(filled, found, found[len(filled) :], strict=False)
    }
    for _ in range(MOST_MARKS):
        tries = {word: _with_stand_ins(text) for word, text in filled.items()}
        scored = iter(costs_of([text for some in tries.values() for text in some]))
        for word, some in tries.items():
            if some:
                cost, filled[word] = min(zip(islice(scored, len(some)), some, strict=True))
                gains[word] = max(gains[word], costs[word] - cost + weights().destroyed_letter)
    return gains


def _with_stand_ins(word: str) -> list[str]:
    if not (mark := _patterns().mark.search(word)):
        return []
    letters = STAND_INS.upper() if word.isupper() else STAND_INS
    if mark.start() == 0:
        letters += STAND_INS.upper()
    return [word[: mark.start()] + letter + word[mark.end() :] for letter in letters]
