"""Keys for joining on text that looks the same and is not."""

import re
import unicodedata
from collections import Counter
from typing import Any

_INVISIBLE = (
    "\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{WORD JOINER}\N{ZERO WIDTH NO-BREAK SPACE}"
    "\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}\N{ARABIC LETTER MARK}"
    "\N{LEFT-TO-RIGHT EMBEDDING}\N{RIGHT-TO-LEFT EMBEDDING}\N{POP DIRECTIONAL FORMATTING}"
    "\N{LEFT-TO-RIGHT OVERRIDE}\N{RIGHT-TO-LEFT OVERRIDE}"
    "\N{LEFT-TO-RIGHT ISOLATE}\N{RIGHT-TO-LEFT ISOLATE}\N{FIRST STRONG ISOLATE}"
    "\N{POP DIRECTIONAL ISOLATE}"
)
_NO_BREAK_SPACES = "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{FIGURE SPACE}"
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
_PLAIN = dict.fromkeys(_INVISIBLE, "") | dict.fromkeys(_NO_BREAK_SPACES, " ")

_CURSIVE = "\u0600-\u08ff\u1800-\u18af\ufb50-\ufdff\ufe70-\ufefc"
_INDIC = "\u0900-\u0dff\u0f00-\u109f\u1780-\u17ff"
_EMOJI = "\u2190-\u2bff\ufe0f\U0001f000-\U0001faff"
_UNSEEN = re.compile(f"[{''.join(_PLAIN)}]")
# A joiner means something between cursive letters or emoji, and anywhere after an Indic letter.
_JOINER_RUN = re.compile(
    f"""(?=[{_JOINERS}])(?:
        (?P<meaningful>
            (?<=[{_CURSIVE}]) [{_JOINERS}]++ (?=[{_CURSIVE}])
          | (?<=[{_CURSIVE}{_INDIC}]) \N{ZERO WIDTH JOINER} (?![{_JOINERS}])
          | (?<=[{_INDIC}]) [{_JOINERS}]++
          | (?<=[{_EMOJI}]) \N{ZERO WIDTH JOINER} (?=[{_EMOJI}])
        ) | [{_JOINERS}]++)""",
    re.VERBOSE,
)


def match_key(text: Any) -> Any:
    r"""NFC, without invisible characters, with plain spaces, and with the ends stripped.

    A list is done value by value and other values pass through, so that this serves as an
    ItemLoader processor.

    >>> match_key("\ufeffRene\u0301e\u00a0Ito\u200b ")
    'Renée Ito'
    """
    if isinstance(text, list | tuple):
        return [match_key(value) for value in text]
    if not isinstance(text, str):
        return text
    # Normalising can reorder the marks around a joiner, so one pass may not be the last.
    while (key := unicodedata.normalize("NFC", _without_invisibles(text)).strip()) != text:
        text = key
    return key


def key_changes(text: str) -> dict[str, int]:
    r"""How many of each code point `match_key` removes, replaces or composes.

    >>> key_changes("a\u200bb\u200b")
    {'U+200B': 2}
    """
    key = match_key(text)
    return {} if key == text else _by_code_point(Counter(text) - Counter(key))


def is_nfc(text: str) -> bool:
    return text.isascii() or unicodedata.is_normalized("NFC", text)


def invisible_characters(text: str) -> dict[str, int]:
    """The invisible characters that `match_key` would remove, counted by code point."""
    if text.isascii():
        return {}
    counts = Counter({c: text.count(c) for c in _INVISIBLE + _JOINERS if c in text})
    if not counts.keys().isdisjoint(_JOINERS):
        kept = _without_invisibles(text)
        counts -= Counter({joiner: kept.count(joiner) for joiner in _JOINERS})
    return _by_code_point(counts)


def _without_invisibles(text: str) -> str:
    if text.isascii():
        return text
    text = _UNSEEN.sub(lambda found: _PLAIN[found[0]], text)
    has_joiners = any(joiner in text for joiner in _JOINERS)
    return _JOINER_RUN.sub(r"\g<meaningful>", text) if has_joiners else text


def _by_code_point(counts: Counter[str]) -> dict[str, int]:
    return {f"U+{ord(character):04X}": count for character, count in sorted(counts.items())}
