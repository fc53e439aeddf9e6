"""The hypotheses that the byte model scores, and how common each is before any evidence."""

import math
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

MODEL_FOLDER = files(__package__) / "data"

# Bits by which a guest language is less likely than the encoding's own. Lower, and one odd symbol
# moves an English page to another encoding; higher, and a Polish name on a German page is lost.
GUEST_RARITY = 7.0


@dataclass(frozen=True, slots=True)
class Hypothesis:
    encoding: str
    language: str
    rarity: float
    is_old: bool = False


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads((MODEL_FOLDER / "hypotheses.toml").read_text("utf-8"))


@cache
def hypotheses(with_old: bool = False) -> tuple[Hypothesis, ...]:
    """In the order of the model's columns; those of one encoding are adjacent."""
    found = list(_listed("encodings", is_old=False))
    if with_old:
        found += _listed("old_encodings", is_old=True)
        order = {encoding: n for n, encoding in enumerate(dict.fromkeys(h.encoding for h in found))}
        found.sort(key=lambda hypothesis: order[hypothesis.encoding])
    return tuple(found)


def _listed(table: str, is_old: bool) -> Iterator[Hypothesis]:
    for encoding, entry in _data()[table].items():
        shares = {name: _data()["shares"].get(name, 1) for name in entry["languages"].split()}
        rarities = {name: math.log2(sum(shares.values()) / share) for name, share in shares.items()}
        rarities |= dict.fromkeys(entry.get("guests", "").split(), GUEST_RARITY)
        for language, bits in rarities.items():
            yield Hypothesis(encoding, language, entry["rarity"] + bits, is_old)


def is_modelled(encoding: str, with_old: bool = False) -> bool:
    return encoding in _data()["encodings"] or (with_old and encoding in _data()["old_encodings"])


@cache
def is_non_latin(language: str) -> bool:
    return language in _data()["non_latin"].split()


@cache
def has_non_latin_script(encoding: str) -> bool:
    return any(h.encoding == encoding and is_non_latin(h.language) for h in hypotheses())


def language_share(language: str) -> int:
    return int(_data()["shares"].get(language, 1))


@cache
def languages_by_domain() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for language, domains in _data()["domains"].items():
        for domain in domains.split():
            found[domain] = (*found.get(domain, ()), language)
    return found
