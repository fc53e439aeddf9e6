"""The text model's view of each code point: its letter, its script and its shape."""

from functools import cache

import numpy as np
import unicodedata2
from numpy.typing import NDArray

from scrapy_charset.decoding import HIGH_BYTES, LOST, decode
from scrapy_charset.kernels.layout import LAST_CODE, NO_PLAIN_LETTER

# Two planes, and one place for all that lies beyond, which is mostly rare Han.
CODE_POINTS = LAST_CODE + 1
FIRST_SCRIPTS = ("", "start of text", "LATIN")
LETTER_SHAPES = ("latin lower", "latin upper", "lower", "upper", "cjk", "uncased")

_SYMBOL_TABLES = ("windows-1252", "windows-1250", "windows-1251", "windows-1253", "macintosh")
_OWN_SHAPES = {
    *"".join(decode(HIGH_BYTES, table) for table in _SYMBOL_TABLES),
    *"，。、：（）「」！？・\u3000،؟\u200c\u200d\ufe0f",
}
_NOT_LETTERS = "µºªˆˇƒ"
_WITHOUT_STROKE = dict(zip("øæœßðþđłıħŧŋɛɔəɓɗƙƴɨʉɣʒ", "oeesdtdlihtneoebdkyiugz", strict=True))
_CJK = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC")
_KINDS = {
    "Cc": "control", "Cn": "unassigned", "Co": "private", "Cs": "unassigned", "Cf": "format",
    "Zs": "wide space", "Pi": "opening", "Ps": "opening", "Pf": "closing", "Pe": "closing",
    "Nd": "digit", "Pd": "dash", "Sk": "accent",
}  # fmt: skip


def script_of(code: int) -> str:
    """Empty for all but letters and their marks."""
    character = chr(code)
    name: str = unicodedata2.name(character, "")
    if unicodedata2.category(character)[0] not in "LM" or character in _NOT_LETTERS:
        return ""
    if name.startswith("VARIATION"):
        return ""
    if name.startswith(("COMBINING", "MODIFIER")):
        return "LATIN"
    if name.startswith(_CJK):
        return "CJK"
    if name.startswith("HANGUL") and "SYLLABLE" not in name:
        return "JAMO"
    is_rare = not name or (code > 0xFFFF and not name.startswith(("ADLAM", "MATH", "CHAKMA")))
    return "RARE" if is_rare else name.split()[0]


def kind_of(code: int) -> str:
    """What a character that is no letter has in common with others."""
    character = chr(code)
    if character == LOST:
        return "lost"
    if character in "\0\n\r \t":
        return "space"
    if code > 127 and unicodedata2.category(character) == "Nd":
        return "other digit"  # a number is not written in two kinds of digit
    if 0x2500 <= code < 0x25A0:
        return "box"
    if 0x1F000 <= code < 0x1FB00 and unicodedata2.category(character) != "Cn":
        return "emoji"
    kind = _KINDS.get(unicodedata2.category(character), "symbol")
    return "punctuation" if kind == "symbol" and character in ".,:;!?…，。、：！？،؟" else kind


def shape_of(code: int) -> str:
    character, script = chr(code), script_of(code)
    if script:
        category = unicodedata2.category(character)
        case = "upper" if category in ("Lu", "Lt") else "lower"
        if script == "LATIN":
            return f"latin {case}"
        if script in ("CYRILLIC", "GREEK", "ARMENIAN"):
            return case
        return "cjk" if script == "CJK" else "uncased"
    kind = kind_of(code)
    has_own = code < 128 or character in _OWN_SHAPES
    is_shared = kind in ("digit", "control", "lost", "private") or character in "\0\n\r \t"
    return character if has_own and not is_shared else kind


def letter_of(code: int) -> int:
    """The lower case of a letter, and 0 for anything else."""
    return ord(chr(code).lower()[0]) if script_of(code) else 0


def is_accent(code: int) -> bool:
    """Such a mark belongs to the script of the letter before it."""
    return 0x2B0 <= code < 0x370 and script_of(code) != ""


def plain_letter_of(code: int) -> int:
    """A Latin, Greek or Cyrillic letter without its accents."""
    letter = chr(letter_of(code))
    if is_accent(code):
        return NO_PLAIN_LETTER
    if script_of(code) not in ("LATIN", "GREEK", "CYRILLIC") or letter == "й":
        return ord(letter)
    return ord(unicodedata2.normalize("NFD", _WITHOUT_STROKE.get(letter, letter))[0])


@cache
def table(column: str) -> tuple[list[str], NDArray[np.int32]]:
    """The names of the scripts, shapes or kinds, and the number of each code point's."""
    name_of = {"script": script_of, "shape": shape_of, "kind": _kind_or_shape}[column]
    names = [name_of(code) for code in range(CODE_POINTS)]
    distinct = list(dict.fromkeys([*FIRST_SCRIPTS * (column == "script"), *sorted(set(names))]))
    numbers = {name: number for number, name in enumerate(distinct)}
    return distinct, np.array([numbers[name] for name in names], np.int32)


def _kind_or_shape(code: int) -> str:
    return shape_of(code) if script_of(code) else kind_of(code)
