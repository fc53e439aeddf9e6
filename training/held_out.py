"""Fields that the model was not trained on, sound and damaged, for fitting and testing weights."""

import json
import random
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import polib

from scrapy_charset.decoding import BEYOND_ASCII, LOST, NOT_A_CHARACTER, UTF8, WESTERN
from scrapy_charset.repair.channels import Channel, channels
from training.damage import languages_in, misread, worn

FIELDS_PER_LANGUAGE = 260
DAMAGED_PER_KIND = 350
FIELDS_PER_PAGE = 12
# Most of the damage in the wild is UTF-8 read as windows-1252, so each such case counts for more.
COMMONEST = 10
SIGNED_SHARE = 0.1

_PLACEHOLDER = re.compile(r"%\(\w+\)\w|%\w|\{\{[^{}]*\}+|\{[^{}]*\}|\[\[[^\]]*\]\]|<[^<>]*>|[{}&?]")
_SUSPECT = re.compile(r"[ÂÃ][\xa0-\xbf]|â€")
_DECORATIONS = ("“{}”", "„{}“", "«{}»", "«\xa0{}\xa0»", "{}…", "{}®", "{}—", "{}\xa0!", "{}²")
_QUESTIONS = ("{} ???", "{}?????", "??? {}", "(????-1990) {}", "{}?? Why??? ", "????", "{} ?!?")
_SIGNS = "´¨¿¡°™®…’”»•·²"
_RARE_CONTROLS = "\x80\x83\x86\x87\x88\x89\x8a\x8b\x8c\x8e\x98\x9b\x9f"
# What people draw with.
_PALETTES = (
    "°º¤ø¸¯´¨˜×÷·•»«¦§¬~-_.,`*",
    "─│┌┐└┘├┤┬┴┼═║╔╗╚╝╠╣╦╩╬░▒▓█▄▀▌▐■",
    "ﾟ･ｰﾉ｡´｀ω∀дД▽○◇☆★ヽヾゞ皿ロ口^()_;*o",
    "√∫∑∏π∂∆≈≠≤≥±∞µΩ²½ƒxyn12()=+/",
)
_LOCALES = {"zh_Hans": "zh", "zh_CN": "zh", "zh_Hant": "zh-hant", "zh_TW": "zh-hant"}


class Case(NamedTuple):
    """`truth` is None where letters are destroyed. A page is its fields, one on each line."""

    given: str
    truth: str | None
    weight: int = 1


def fields_by_language() -> dict[str, list[str]]:
    found: dict[str, set[str]] = {}
    for language, text in _texts():
        field = " ".join(_PLACEHOLDER.sub(" ", text).split()[:14])
        if BEYOND_ASCII.search(field) and not (
            NOT_A_CHARACTER.search(field) or _SUSPECT.search(field)
        ):
            found.setdefault(_LOCALES.get(language, language), set()).add(field)
    rng = random.Random(0)
    return {
        language: rng.sample(sorted(fields), min(len(fields), FIELDS_PER_LANGUAGE))
        for language, fields in sorted(found.items())
    }


def _texts() -> Iterator[tuple[str, str]]:
    for path in sorted(_folder("pywikibot-scripts").glob("pywikibot*/**/i18n/*/*.json")):
        messages = json.loads(path.read_text("utf-8")).values()
        yield from ((path.stem, text) for text in messages if isinstance(text, str))
    for package, pattern in (
        ("pycountry", "pycountry/locales/*/*/iso3166*.mo"),
        ("django-allauth", "allauth/locale/*/*/*.mo"),
    ):
        for path in sorted(_folder(package).glob(pattern)):
            yield from ((path.parts[-3], entry.msgstr) for entry in polib.mofile(str(path)))


def _folder(package: str) -> Path:
    return Path(str(distribution(package).locate_file("")))


def sound_cases(fields: dict[str, list[str]]) -> list[Case]:
    rng = random.Random(1)
    cases = []
    for some in fields.values():
        for field in some:
            words = field.split()
            start = rng.randrange(len(words))
            short = " ".join(words[start : start + rng.randint(1, 2)])
            decorated = rng.choice(_DECORATIONS).format(rng.choice((short, short.upper())))
            # People end a word with any symbol that their keyboard has.
            signed = rng.choice((short, short.upper())) + rng.choice(_SIGNS) * rng.choice((1, 1, 2))
            texts = (field, short, signed if rng.random() < SIGNED_SHARE else decorated)
            cases += [Case(text, text) for text in texts]
        asked = rng.choice(_QUESTIONS).format(rng.choice(some).encode("ascii", "ignore").decode())
        joined = "?".join(
            field.encode("ascii", "ignore").decode() for field in rng.choices(some, k=2)
        )
        cases += [Case(text, text) for text in (asked, joined)]
        cases += [Case(drawing, drawing) for drawing in (_drawing(rng) for _ in range(12))]
        cases.append(Case(page := "\n".join(some[:60]), page))
    return cases


def _drawing(rng: random.Random) -> str:
    half = "".join(rng.choices(rng.choice(_PALETTES), k=rng.randint(2, 6)))
    return rng.choice((half + half[::-1], f"{half} OK {half[::-1]}", half * 3))


def damaged_cases(fields: dict[str, list[str]]) -> list[Case]:
    rng = random.Random(2)
    common, utf8 = channels()[0], [row for row in channels() if row.written == UTF8]
    legacy = [row for row in channels() if row.written != UTF8]
    everyone = sorted({name for row in legacy for name in languages_in(row.written)} & set(fields))

    def through(rows: list[Channel]) -> tuple[Channel, str]:
        row = rng.choices(rows, [2 ** (-row.rarity / 2) for row in rows])[0]
        names = languages_in(row.read if row.written == UTF8 else row.written)
        is_for_all = row.written == UTF8 and row.read == WESTERN
        return row, rng.choice([n for n in names if n in fields and not is_for_all] or everyone)

    cases = []
    for _ in range(DAMAGED_PER_KIND):
        truth = rng.choice(fields[rng.choice(everyone)])
        short = rng.choice([word for word in truth.split() if not word.isascii()] or [truth])
        first, space, rest = truth.partition(" ")
        cases += [
            Case(misread(truth, common), truth, COMMONEST),
            Case(misread(short, common), short, COMMONEST),
            Case(worn(misread(truth, common), rng), truth),
            Case(first + space + misread(rest, common), truth, COMMONEST // 2),
        ]
        if len(BEYOND_ASCII.findall(truth)) > 2:
            cases.append(Case(BEYOND_ASCII.sub("?", truth), None))
        if (
            latin := rng.choice(fields[rng.choice(("de", "fr", "es", "it"))])
        ) and rng.random() < 0.4:
            quoted = rng.choice(_DECORATIONS).format(latin).replace("'", "’")
            cases.append(Case(quoted.encode("cp1252", "replace").decode("latin-1"), quoted))
            if rng.random() < 0.25:
                place, control = rng.randrange(len(latin)), rng.choice(_RARE_CONTROLS)
                cases.append(Case(latin[:place] + control + latin[place + 1 :], None))
        for rows in (utf8, legacy, legacy):
            row, language = through(rows)
            page = rng.sample(fields[language], min(len(fields[language]), FIELDS_PER_PAGE))
            page = [field for field in page if not {"?", LOST} & set(misread(field, row))]
            if not page or row.case:
                continue
            garbled = [misread(field, row) for field in page]
            cases.append(Case(garbled[0], page[0]))
            if rng.random() < 0.3:
                shown = rng.choice((garbled, [garbled[0], *page[1:]]))
                cases.append(Case("\n".join(shown), "\n".join(page)))
    return [case for case in cases if case.given != case.truth]
