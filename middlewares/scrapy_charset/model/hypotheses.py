"""The hypotheses that race, and how common each is before any evidence."""

import math
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from scrapy_charset.kernels.layout import ANY_LANGUAGE, UNKNOWN_LANGUAGE

MODEL_FOLDER = Path(__file__).with_name("data")

# Bits by which a guest language is less likely than the encoding's own. Lower, and one odd symbol
# moves an English page to another encoding; higher, and a Polish name on a German page is lost.
GUEST_RARITY = 7.0


@dataclass(frozen=True, slots=True)
class Hypothesis:
    encoding: str
    language: str
    rarity: float
    # Neither a guest's, nor one that only old files need.
    is_usual: bool


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads((MODEL_FOLDER / "hypotheses.toml").read_text("utf-8"))


@cache
def hypotheses() -> tuple[Hypothesis, ...]:
    return (*_listed("encodings"), *_listed("old_encodings"))


def _listed(table: str) -> Iterator[Hypothesis]:
    for encoding, entry in _data()[table].items():
        shares = {name: language_share(name) for name in entry["languages"].split()}
        rarities = {name: math.log2(sum(shares.values()) / share) for name, share in shares.items()}
        rarities |= dict.fromkeys(entry.get("guests", "").split(), GUEST_RARITY)
        for language, bits in rarities.items():
            is_usual = table == "encodings" and language in shares
            yield Hypothesis(encoding, language, entry["rarity"] + bits, is_usual)


@cache
def families() -> dict[str, list[str]]:
    return {name: members.split() for name, members in _data()["families"].items()}


@cache
def family_of(language: str) -> int:
    """The number of the last family that has the language."""
    numbered = enumerate(families().values(), UNKNOWN_LANGUAGE + 1)
    return max((number for number, some in numbered if language in some), default=ANY_LANGUAGE)


def language_share(language: str) -> int:
    return int(_data()["shares"].get(language, 1))


@cache
def languages_by_domain() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for language, domains in _data()["domains"].items():
        for domain in domains.split():
            found[domain] = (*found.get(domain, ()), language)
    return found
