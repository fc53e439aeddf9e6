"""The pair model's alphabet: which characters stand for themselves, and the kinds of the rest."""

import unicodedata2

from scrapy_charset.decoding import HIGH_BYTES, LOST, decode, is_single_byte
from scrapy_charset.model.hypotheses import hypotheses

# Below this, each script is its own kind, so that a jumble of scripts is told from text in one.
LAST_SEPARATE_SCRIPT = 0x1900

_ASCII_FOLDS = {
    " ": "".join(map(chr, range(32))) + "\x7f",
    "0": "123456789",
    '"': "'",
    "<": "&",
    ".": "!?:",
    "/": "#$%*+=",
}
ASCII_FOLD = {ord(c): ord(kept) for kept, folded in _ASCII_FOLDS.items() for c in folded}
_LETTER_KINDS = {"Lu": "upper", "Lt": "upper", "Ll": "lower", "Lo": "letter", "Lm": "letter"}
_OTHER_KINDS = {
    "Cc": "control", "Cn": "unassigned", "Co": "private", "Cf": "format", "Zs": "space",
    "Pi": "opening", "Ps": "opening", "Pf": "closing", "Pe": "closing",
}  # fmt: skip


def alphabet() -> list[int]:
    """ASCII, and every character of a single-byte encoding."""
    encodings = {h.encoding for h in hypotheses(with_old=True) if is_single_byte(h.encoding)}
    legacy = {ord(c) for encoding in encodings for c in decode(HIGH_BYTES, encoding)}
    return sorted((set(range(128)) - ASCII_FOLD.keys()) | legacy | set(range(0x80, 0xA0)))


def kind_of(code: int, common: bool) -> str:
    character = chr(code)
    category: str = unicodedata2.category(character)
    name: str = unicodedata2.name(character, "")
    if code < 128:
        return f"LATIN {_LETTER_KINDS[category]}" if character.isalpha() else f"ascii {code}"
    if character == LOST:
        return "lost"
    if category == "Cs":  # a character beyond the first plane is scored as its two surrogates
        return "high surrogate" if code < 0xDC00 else "low surrogate"
    if name.startswith(("CJK UNIFIED", "CJK COMPATIBILITY IDEOGRAPH")):
        return "han" if common else "rare han"
    if name.startswith(("HIRAGANA", "KATAKANA", "HANGUL", "HALFWIDTH", "FULLWIDTH", "BOX")):
        return name.split()[0].split("-")[0]
    if 0x3000 <= code < 0x3040:
        return "CJK punctuation"
    if category[0] in "LM" and character not in "µºªˆˇƒ":
        script = name.split()[0] if code < LAST_SEPARATE_SCRIPT or "LATIN" in name else "OTHER"
        cased = script in ("LATIN", "CYRILLIC", "GREEK", "ARMENIAN")
        return f"{script} {_LETTER_KINDS.get(category, 'letter')}" if cased else script
    return _OTHER_KINDS.get(category, "symbol")
