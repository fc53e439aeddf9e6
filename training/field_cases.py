"""Held-out fields and pages: sound, damaged, and sound beside damaged."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from scrapy_charset.decoding import BEYOND_ASCII, LOST, UTF8, WESTERN
from scrapy_charset.model.channels import Channel, channels
from scrapy_charset.model.hypotheses import hypotheses
from training.damage import languages_in, misread, worn
from training.held_out import fields_by_language, names

DAMAGED_PER_KIND = 500
FIELDS_PER_PAGE = 12
# Most of the damage in the wild is UTF-8 read as windows-1252, so each such case counts for more.
COMMONEST = 6
SIGNED_SHARE = 0.05

_DECORATIONS = (
    "“{}”",
    "„{}“",
    "«{}»",
    "«\xa0{}\xa0»",
    "{}…",
    "{}®",
    "{}—",
    "{}\xa0!",
    "{}²",
    "{}’s",
)
_QUESTIONS = (
    "{} ???",
    "{}?????",
    "??? {}",
    "(????-1990) {}",
    "{}?? Why??? ",
    "{} ?!?",
    "{} ?x ?name",
)
_SIGNS = "´¨¿¡°™®…’”»•·²"
_RARE_CONTROLS = "\x80\x83\x86\x87\x88\x89\x8a\x8b\x8c\x8e\x98\x9b\x9f"
# What people draw with.
_PALETTES = (
    "°º¤ø¸¯´¨˜×÷·•»«¦§¬~-_.,`*",
    "─│┌┐└┘├┤┬┴┼═║╔╗╚╝╠╣╦╩╬░▒▓█▄▀▌▐■",
    "ﾟ･ｰﾉ｡´｀ω∀дД▽○◇☆★ヽヾゞ皿ロ口^()_;*oｱｲｶｷｺﾋﾌﾎﾞｯ",
    "√∫∑∏π∂∆≈≠≤≥±∞µΩ²½ƒxyn12()=+/",
    "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ",
)


class Case(NamedTuple):
    """`truth` is None where letters are destroyed. A page is its fields, one on each line."""

    given: str
    truth: str | None
    weight: int = 1


def sound_cases() -> Iterator[Case]:
    rng = random.Random(1)
    for some in (*fields_by_language().values(), names()):
        texts = ["\n".join(some[:60]), "\n".join(some[60:68])]
        for field in some:
            words = field.split()
            start = rng.randrange(len(words))
            short = " ".join(words[start : start + rng.randint(1, 2)])
            cased = rng.choice((short, short.upper()))
            # People end a word with any symbol that their keyboard has.
            is_signed = rng.random() < SIGNED_SHARE
            texts += (
                field,
                short,
                cased + rng.choice(_SIGNS) if is_signed else rng.choice(_DECORATIONS).format(cased),
            )
        plain = [field.encode("ascii", "ignore").decode() for field in rng.choices(some, k=3)]
        texts += rng.choice(_QUESTIONS).format(plain[0]), "?".join(plain[1:])
        texts += (_drawing(rng) for _ in range(6))
        yield from (Case(text, text) for text in texts)


def _drawing(rng: random.Random) -> str:
    palette = rng.choice(_PALETTES)
    if palette.isalpha():
        return rng.choice(("", " ")).join(sorted(rng.sample(palette, rng.randint(5, 20))))
    half = "".join(rng.choices(palette, k=rng.randint(2, 6)))
    return rng.choice((half + half[::-1], f"{half} OK {half[::-1]}", half * 3))


def damaged_cases() -> list[Case]:
    rng = random.Random(2)
    makers = (_commonest, _destroyed, _through_a_channel, _beside_damage)
    cases = [case for _ in range(DAMAGED_PER_KIND) for make in makers for case in make(rng)]
    return [case for case in cases if case.given != case.truth]


def _any_field(rng: random.Random) -> str:
    legacy = {h.language for h in hypotheses() if h.is_usual}
    return rng.choice(
        fields_by_language()[rng.choice(sorted(legacy & fields_by_language().keys()))]
    )


def _commonest(rng: random.Random) -> Iterator[Case]:
    common, truth = channels()[0], _any_field(rng)
    short = rng.choice([word for word in truth.split() if not word.isascii()] or [truth])
    first, space, rest = truth.partition(" ")
    yield Case(misread(truth, common), truth, COMMONEST)
    yield Case(misread(short, common), short, COMMONEST // 2)
    yield Case(misread(misread(truth, common), common), truth, COMMONEST // 2)
    yield Case(worn(misread(truth, common), rng), truth, 2)
    yield Case(first + space + misread(rest, common), truth, COMMONEST // 2)
    yield Case(misread(truth.lower(), common).lower(), truth.lower())
    if not truth[-1].isascii():
        yield Case(misread(truth, common)[:-1], truth[:-1] + LOST)


def _destroyed(rng: random.Random) -> Iterator[Case]:
    ruined = BEYOND_ASCII.sub("?", _any_field(rng))
    if ruined.count("?") > 4 or len(re.findall(r"\w\?+\w", ruined)) > 1:
        yield Case(ruined, None, 2)
    latin = rng.choice(fields_by_language()[rng.choice(("de", "fr", "es", "it"))])
    if rng.random() < 0.4:
        quoted = rng.choice(_DECORATIONS).format(latin).replace("'", "’")
        yield Case(quoted.encode("cp1252", "replace").decode("latin-1"), quoted, 2)
    if rng.random() < 0.1:
        place = rng.randrange(len(latin))
        yield Case(latin[:place] + rng.choice(_RARE_CONTROLS) + latin[place + 1 :], None)


def _page_through(rng: random.Random, is_utf8: bool) -> tuple[list[str], list[str]]:
    """Some fields of one language, and the same after some channel."""
    rows = [row for row in channels() if (row.written == UTF8) == is_utf8 and not row.case]
    row: Channel = rng.choices(rows, [2 ** (-row.rarity / 2) for row in rows])[0]
    languages = [
        n for n in languages_in(row.read if is_utf8 else row.written) if n in fields_by_language()
    ]
    is_for_all = (is_utf8 and row.read == WESTERN) or not languages
    fields = fields_by_language()[
        rng.choice(sorted(fields_by_language()) if is_for_all else languages)
    ]
    page = rng.sample(fields, min(len(fields), FIELDS_PER_PAGE))
    page = [field for field in page if not {"?", LOST} & set(misread(field, row))]
    return page, [misread(field, row) for field in page]


def _through_a_channel(rng: random.Random) -> Iterator[Case]:
    for is_utf8 in (True, False, False, False):
        page, garbled = _page_through(rng, is_utf8)
        yield from map(Case, garbled[:1], page[:1])
        if page and rng.random() < 0.2:
            shown = rng.choice((garbled, [garbled[0], *page[1:]]))
            yield Case("\n".join(shown), "\n".join(page))


def _beside_damage(rng: random.Random) -> Iterator[Case]:
    page, garbled = _page_through(rng, rng.random() < 0.3)
    count = rng.choice((1, FIELDS_PER_PAGE))
    fields = rng.choice(
        [*fields_by_language().values(), names(), [_drawing(rng) for _ in range(8)]]
    )
    sound = rng.choices(fields, k=rng.choice((2, 8)))
    yield Case("\n".join(sound + garbled[:count]), "\n".join(sound + page[:count]))
