"""The weights of repair, in bits. `weights.toml` says what each one trades off."""

import tomllib
from dataclasses import dataclass
from functools import cache

from scrapy_charset.model.hypotheses import MODEL_FOLDER


@dataclass(slots=True)
class Weights:
    unknown_word: float
    repeated_character: float
    new_habit: float
    repeated_habit: float
    stray_control: float
    usual_letter: float
    usual_ideograph: float
    symbols_only: float
    misread_utf8: float
    misread_legacy: float
    misread_latin: float
    destroyed: float
    destroyed_letter: float
    switch: float
    look_alike: float
    familiar_letter: float
    whole_page: float
    lead_over_rival: float
    lead_to_infer: float


@cache
def weights() -> Weights:
    return Weights(**tomllib.loads((MODEL_FOLDER / "weights.toml").read_text("utf-8")))
