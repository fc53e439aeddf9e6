"""The hypotheses that the byte model scores, and how common each is before any evidence."""

import math
import tomllib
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


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads((MODEL_FOLDER / "hypotheses.toml").read_text("utf-8"))


@cache
def hypotheses() -> tuple[Hypothesis, ...]:
    """In the order of the model's columns; those of one encoding are adjacent."""
    found = []
    for encoding, entry in _data()["encodings"].items():
        shares = {name: _data()["shares"].get(name, 1) for name in entry["languages"].split()}
        rarities = {name: math.log2(sum(shares.values()) / share) for name, share in shares.items()}
        rarities |= dict.fromkeys(entry.get("guests", "").split(), GUEST_RARITY)
        found += [Hypothesis(encoding, k, entry["rarity"] + bits) for k, bits in rarities.items()]
    return tuple(found)


def is_modelled(encoding: str) -> bool:
    return encoding in _data()["encodings"]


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
