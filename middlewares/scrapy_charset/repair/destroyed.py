"""Letters that were replaced by a mark for good, as in `S?o Paulo` and `?????? ???`."""

import math
import re
from collections.abc import Sequence
from functools import cache

from scrapy_charset.decoding import NON_LATIN
from scrapy_charset.model.text_model import costs_of
from scrapy_charset.model.weights import weights
from scrapy_charset.repair.channels import destroyed_marks

# Tried in place of a mark. The commonest letters beyond ASCII in Latin scripts, and an apostrophe.
STAND_INS = "éáíóúãõçñäöüßèàêôåøæłęążśčšžřěýığşăő’"
# So many marks after a word are only emphasis.
EMPHASIS = 4
MOST_WORDS = 6


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    marks = re.escape("".join(destroyed_marks()))
    not_letters = re.escape("".join(mark for mark in destroyed_marks() if not mark.isalpha()))
    letter = "[A-Za-zÀ-ÖØ-öø-ÿ]"
    inner = rf"(?<![^\s\"'(«“‘>-])(?={letter}*+[{not_letters}]{{1,2}}{letter})(?:{letter}|[{not_letters}]){{2,30}}+(?![=/\w]|\.\w)"
    return (
        re.compile(rf"([{marks}])\1++"),
        re.compile(inner),
        re.compile(
            "|".join(
                [
                    rf"[{marks}]{{2}}|[{not_letters}]{letter}",
                    *map(re.escape, destroyed_marks(several=True)),
                ]
            )
        ),
    )


def may_be_destroyed(text: str) -> bool:
    return _patterns()[2].search(text) is not None


def is_only_marks(text: str) -> bool:
    """Whether a run of marks is all that there is beyond ASCII, which leaves nothing to restore."""
    found = _patterns()[0].search(text)
    if not found or found[1].isascii() or not text.replace(found[1], "").isascii():
        return False
    return gains_of([text])[0] > 0


def gains_of(texts: Sequence[str]) -> list[float]:
    """For each text, the bits by which destroyed letters explain it better than sound text does."""
    runs, inner, _ = _patterns()
    words = [[found[0] for found in inner.finditer(text)][:MOST_WORDS] for text in texts]
    # A question mark opens many a search pattern, so such a word counts only beside another.
    words = [[] if len(some) == 1 and some[0].rfind("?") == 0 else some for some in words]
    gains = _word_gains({word for some in words for word in some})
    return [
        math.inf
        if any(mark in text for mark in destroyed_marks(several=True))
        else _run_gain(text, runs) + sum(gains[word] for word in set(some)) - weights().destroyed
        for text, some in zip(texts, words, strict=True)
    ]


def _run_gain(text: str, runs: re.Pattern[str]) -> float:
    """A run counts unless it is where emphasis would be: at the end of a word or of a sentence."""
    marks = 0
    for run in runs.finditer(text):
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


def _word_gains(words: set[str]) -> dict[str, float]:
    """Marks are filled in one at a time, each with the letter that fits best."""
    marks = re.compile(f"[{re.escape(''.join(m for m in destroyed_marks() if not m.isalpha()))}]")
    filled = {word: word for word in words}
    costs = dict(zip(words, costs_of(list(words)), strict=True))
    gains = dict.fromkeys(words, 0.0)
    for _ in range(3):
        open_ = {word: found for word in words if (found := marks.search(filled[word]))}
        tries = [
            f"{filled[word][: found.start()]}{letter}{filled[word][found.end() :]}"
            for word, found in open_.items()
            for letter in (
                STAND_INS.upper()[: len(STAND_INS)]
                if word.isupper() or (word[0] == found[0] and word[1:].istitle())
                else STAND_INS
            )
        ]
        scored = list(zip(costs_of(tries), tries, strict=True))
        for index, word in enumerate(open_):
            cost, filled[word] = min(scored[index * len(STAND_INS) : (index + 1) * len(STAND_INS)])
            gains[word] = max(gains[word], costs[word] - cost + weights().destroyed_letter)
    return gains
