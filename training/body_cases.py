"""Held-out bodies, in known and unknown encodings and languages, with true and false labels."""

import random
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from scrapy_charset.decoding import (
    BEYOND_ASCII,
    UTF8,
    WESTERN,
    decode,
    encode_exactly,
    python_codec,
)
from scrapy_charset.model.hypotheses import hypotheses
from training.held_out import fields_by_language, names

ROUNDS = 1200
FIELDS_PER_BODY = (1, 1, 2, 5, 15, 40)
ENGLISH = "The library is open on weekdays from nine to six, and the reading room until eight."
PRICES = ("{} 12 €", "{} © 2020", "“{}”", "{} – 5°", "{} » 3", "{} 9,99€")
# What an error counts. Where a browser shows the right text, we must not do worse.
WEIGHTS = {
    "unlabelled": 2, "lied": 2, "honest": 12, "sparse": 6, "sparse honest": 40, "sparse rare": 1,
    "mixed": 2, "cut": 4, "valid": 12, "other language": 1, "other encoding": 0,
}  # fmt: skip


class BodyCase(NamedTuple):
    kind: str
    data: bytes
    text: str
    label: str | None = None


def bodies(seed: int) -> Iterator[BodyCase]:
    rng, fields = random.Random(seed), fields_by_language()
    known = [h for h in hypotheses() if h.language in fields and h.rarity < 30]
    encodings = list(dict.fromkeys(h.encoding for h in known))
    others = [name for name in fields if name not in {h.language for h in known}]
    western = [_western_words(some) for some in (*fields.values(), names())]
    western = [words for words in western if len(words) > 9]

    def text_in(language: str) -> str:
        lines = rng.choices(fields[language], k=rng.choice(FIELDS_PER_BODY))
        lines[-1] = rng.choice(PRICES).format(lines[-1]) if rng.random() < 0.2 else lines[-1]
        lines += [ENGLISH] * rng.choice((0, 0, 1, 10, 100))
        return (
            "".join(f"<p>{line}</p>\n" for line in lines)
            if rng.random() < 0.7
            else "\n".join(lines)
        )

    for _ in range(ROUNDS):
        [h] = rng.choices(known, [2 ** (-h.rarity / 3) for h in known])
        neighbours = [
            other.encoding for other in known if other.language == h.language and other.is_usual
        ]
        lie = rng.choice(("iso-8859-1", "iso-8859-1", UTF8, UTF8, *neighbours))
        yield from _encoded("unlabelled", text_in(h.language), [h.encoding])
        yield from _encoded("honest", text_in(h.language), [h.encoding], h.encoding)
        if h.is_usual:
            yield from _encoded("lied", text_in(h.language), [h.encoding], lie)
            yield from _partly_utf8(rng, text_in(h.language), text_in(h.language), h.encoding)
            yield from _encoded("valid", text_in(h.language), [UTF8], lie)
        foreign, some = text_in(rng.choice(others)), rng.sample(encodings, 9)
        yield from _encoded("other language", foreign, some)
        yield from (
            b._replace(kind="honest", label=name)
            for name in some[:2]
            for b in _encoded("", foreign, [name])
        )
        yield from _in_own_table(rng, text_in(rng.choice(list(fields))), rng.choice(encodings))
        for kind, encoding, label in (
            ("sparse", WESTERN, None),
            ("sparse honest", WESTERN, "iso-8859-1"),
            ("sparse rare", rng.choice(("macintosh", "macintosh", "cp850")), None),
        ):
            words = " ".join(rng.sample(rng.choice(western), rng.choice((1, 2))))
            text = f"{ENGLISH}\n" * rng.choice((0, 5, 30)) + rng.choice(
                ("It is {} now.", "7,{},no")
            ).format(words)
            yield from _encoded(kind, text, [encoding], label)


def _western_words(fields: list[str]) -> list[str]:
    words = {word for field in fields for word in field.split() if not word.isascii()}
    return sorted(word for word in words if encode_exactly(word, WESTERN))


def _encoded(
    kind: str, text: str, encodings: list[str], label: str | None = None
) -> Iterator[BodyCase]:
    for encoding in encodings:
        data = text.encode(python_codec(encoding), "ignore")
        if not data.isascii() and len(kept := decode(data, encoding)) > 0.98 * len(text):
            yield BodyCase(kind, data, kept, label)
            return


def _partly_utf8(rng: random.Random, one: str, other: str, encoding: str) -> Iterator[BodyCase]:
    label = rng.choice((UTF8, encoding))
    if (legacy := encode_exactly(one, encoding)) and not legacy.isascii():
        yield BodyCase("mixed", legacy + b"\n" + other.encode(), f"{one}\n{other}", label)
    if ends := [
        found.end() for found in BEYOND_ASCII.finditer(other) if other[found.end() :][:1] == " "
    ]:
        end = rng.choice(ends)
        data = other[:end].encode()[:-1] + other[end:].encode()
        if len(ends) > 2:
            yield BodyCase("cut", data, decode(data, UTF8), rng.choice((UTF8, None)))


def _in_own_table(rng: random.Random, text: str, like: str) -> Iterator[BodyCase]:
    """A national table keeps what it can of a common one, and puts its own letters in a row."""
    table: dict[int, int] = {}
    letters = sorted(set(BEYOND_ASCII.findall(text)))
    for letter in letters:
        with suppress(UnicodeEncodeError, TypeError):
            table[ord(letter)] = ord(letter.encode(python_codec(like)))
    start = rng.randrange(0x80, 0xE0)
    free = [b for b in (*range(start, 0x100), *range(0x80, start)) if b not in table.values()]
    own = [ord(letter) for letter in letters if ord(letter) not in table]
    if 0 < len(own) <= len(free):
        data = text.translate(table | dict(zip(own, free, strict=False))).encode("latin-1")
        yield BodyCase("other encoding", data, text)
