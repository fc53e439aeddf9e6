"""The rules that mend a label, from the surest to the boldest."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from frostwork.encoding import declared_encoding, resolve_label

from scrapy_charset_aliases.names import encoding_named
from scrapy_charset_aliases.table import squash as squash
from scrapy_charset_aliases.table import table

# Longer than any real label or list of labels; it bounds the work that a site can ask for.
MAX_LABEL_LENGTH = 200
# Shorter names ("gb", "us", "l2") turn up inside unrelated words.
SHORTEST_NAME_IN_NOISE = 3
SHORTEST_NAME_IN_A_WORD = 5


class Rule(StrEnum):
    STANDARD = "standard"
    USER_ALIAS = "user-alias"
    ALIAS = "alias"
    SPELLING = "spelling"
    NUMBER = "number"
    LOCALE_PREFIX = "locale-prefix"
    LIST = "list"
    NOISE = "noise"
    TYPO = "typo"
    LANGUAGE = "language"
    NOTHING = "nothing"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Mending:
    """What a label names, and the rule that said so. A list names several encodings."""

    rule: Rule
    encodings: tuple[str, ...] = ()
    language: str | None = None

    @property
    def encoding(self) -> str | None:
        return self.encodings[0] if self.encodings else None


_PLAIN = re.compile(r"[a-z0-9_:.-]+")
_MENU = re.compile(r"[(\[]\w[\w-]*([/|][\w-]+)+[)\]]")
_PLACEHOLDER = re.compile(r"[{}$%]|<\?|^_+[a-z]+_*$")
_LOCALE = re.compile(r"([a-z]{2})(?:[_-](hans|hant|[a-z]{2}))?(?:@\w+)?")
_LOCALE_PREFIX = re.compile(r"([a-z]{2}[_-][a-z]{2}(?=[._-])|[a-z]{2}(?=\.))[._-](.+?)(?:@\w+)?")
_CODE_PAGE = re.compile(
    r"(?:x|cs)?(?:windows?|mswin|win|w|ms|ansi|ibm|dos|oem|iso)?(?:cp|codepage)?(\d{3,5})"
)
_ISO_PART = re.compile(r"(?:x|windows|win|cp|we8|ee8)?(?:i?s[o0]|ios)?8859p?0?(\d\d?)")
_ISO_MISNUMBERED = re.compile(r"iso[\W_]?(?=\d*[589]\d*[589])\d{3,5}[\W_](\d\d?)")
_FIRST_ISO_CODE_PAGE = 28590  # Windows numbers ISO 8859-n as 28590 + n
_LIST_SEPARATOR = re.compile(r"[,;/|\s]+")
_WORD = re.compile(r"[a-z]+|\d+")


def mend(label: str, aliases: Mapping[str, str] | None = None) -> Mending:
    """Read a label. `aliases` maps squashed labels to encodings, and outranks every rule.

    >>> mend("zh_cn.gbk")
    Mending(rule=<Rule.LOCALE_PREFIX: 'locale-prefix'>, encodings=('GBK',), language='zh')
    >>> mend("0ff").encoding is None
    True
    """
    label = label[:MAX_LABEL_LENGTH]
    if aliases and (encoding := aliases.get(squash(label))):
        return Mending(Rule.USER_ALIAS, (encoding,))
    return _mend(label)


@lru_cache(maxsize=2048)
def _mend(raw: str) -> Mending:
    label = html.unescape(raw).strip().lower()
    is_standard = label == raw.strip().lower() and _browsers_accept(label)
    if is_standard and (encoding := encoding_named(label)):
        return Mending(Rule.STANDARD, (encoding,))
    label = label.rpartition("charset=")[2].strip(" \t\"'`\\.,;:>/")
    if not squash(label) or squash(label) in table().nothing or _MENU.fullmatch(label):
        return Mending(Rule.NOTHING)
    for rule in (_whole_name, _language, _after_locale, _list, _misnumbered, _typo, _in_noise):
        if mending := rule(label):
            return mending
    return Mending(Rule.NOTHING if _PLACEHOLDER.search(label) else Rule.UNKNOWN)


def _browsers_accept(label: str) -> bool:
    # resolve_label() also takes Python's names; the meta tag reader takes only the standard's.
    return (
        _PLAIN.fullmatch(label) is not None
        and declared_encoding(f'<meta charset="{label}">'.encode()) is not None
        and resolve_label(label) != "replacement"
    )


def _whole_name(label: str) -> Mending | None:
    squashed = squash(label)
    if encoding := table().aliases.get(squashed):
        return Mending(Rule.ALIAS, (encoding,))
    if not squashed.isdigit() and (encoding := table().spellings.get(squashed)):
        return Mending(Rule.SPELLING, (encoding,))
    if encoding := _numbered(squashed):
        return Mending(Rule.NUMBER, (encoding,))
    if _browsers_accept(label) and (encoding := encoding_named(label)):
        return Mending(Rule.SPELLING, (encoding,))
    return None


def _numbered(squashed: str) -> str | None:
    if part := _ISO_PART.fullmatch(squashed):
        return table().find(f"iso8859{part[1]}")
    if page := _CODE_PAGE.fullmatch(squashed):
        number = int(page[1])
        if 0 < number - _FIRST_ISO_CODE_PAGE <= 16:
            return table().find(f"iso8859{number - _FIRST_ISO_CODE_PAGE}")
        return table().find(f"cp{page[1]}") or table().spellings.get(page[1])
    return None


def _language(label: str) -> Mending | None:
    language = table().hints.get(squash(label))
    locale = _LOCALE.fullmatch(label)
    if not language and locale and locale[1] in table().languages:
        traditional = locale[1] == "zh" and locale[2] in ("tw", "hk", "mo", "hant")
        language = "zh-hant" if traditional else locale[1]
    return Mending(Rule.LANGUAGE, language=language) if language else None


def _after_locale(label: str) -> Mending | None:
    parts = _LOCALE_PREFIX.fullmatch(label)
    if not parts or not (locale := _language(parts[1])):
        return None
    if parts[2] == "euc" and locale.language in table().euc:
        encodings: tuple[str, ...] = (table().euc[locale.language],)
    else:
        encodings = _mend(parts[2]).encodings
    return replace(locale, rule=Rule.LOCALE_PREFIX, encodings=encodings) if encodings else locale


def _list(label: str) -> Mending | None:
    members = _LIST_SEPARATOR.split(label)
    named = [m.encoding for member in members if len(member) > 2 and (m := _member(member))]
    if len(named) < 2:
        return None
    return Mending(Rule.LIST, tuple(dict.fromkeys(filter(None, named))))


def _member(label: str) -> Mending | None:
    return _whole_name(label) or _in_noise(label)


def _misnumbered(label: str) -> Mending | None:
    """ISO 8859 with a slip in the 8859, or UTF-8 with one in the 8."""
    iso = _ISO_MISNUMBERED.fullmatch(label)
    encoding = table().find(f"iso8859{iso[1]}") if iso else None
    if re.fullmatch(r"utf(0?8+|\D|9)", squash(label)):
        encoding = "UTF-8"
    return Mending(Rule.TYPO, (encoding,)) if encoding else None


def _in_noise(label: str) -> Mending | None:
    words = _WORD.findall(label)
    phrases = [
        (phrase, encoding)
        for start in range(len(words))
        for end in range(start + 1, min(start + 6, len(words)) + 1)
        if len(phrase := "".join(words[start:end])) >= SHORTEST_NAME_IN_NOISE + phrase.isdigit()
        and (encoding := table().find(phrase) or _numbered(phrase))
    ]
    # "utf" and "iso8859" alone are Python's names, but in noise they are half of another name.
    phrases = [found for found in phrases if found[0] not in ("utf", "iso8859", "8859", "latin")]
    phrases = phrases or [
        (name, encoding)
        for name, encoding in table().often_mistyped.items()
        if len(name) >= SHORTEST_NAME_IN_A_WORD
        and re.search(f"{name}(?!\\d)", squash(label)) is not None
    ]
    if not phrases:
        return None
    return Mending(Rule.NOISE, (max(phrases, key=lambda found: len(found[0]))[1],))


def _typo(label: str) -> Mending | None:
    squashed = squash(label)
    near = {
        encoding
        for name, encoding in table().often_mistyped.items()
        if _one_slip_apart(squashed, name)
    }
    return Mending(Rule.TYPO, (near.pop(),)) if len(near) == 1 else None


def _one_slip_apart(a: str, b: str) -> bool:
    """One character added, dropped or changed, or two neighbours swapped."""
    same = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), None)
    if same is None:
        return abs(len(a) - len(b)) == 1
    a, b = a[same:], b[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
