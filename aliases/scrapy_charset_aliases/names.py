"""The one name that we use for each encoding."""

import encodings.aliases
from functools import lru_cache

from frostwork.encoding import resolve_label

_NOT_CHARSETS = {"mbcs", "oem", "rot_13"}
# Python has no alias for these, so its alias table does not lead to them.
_UNALIASED = (
    "cp720", "cp737", "cp856", "cp874", "cp875", "koi8_t", "koi8_u", "mac_croatian", "mac_romanian",
)  # fmt: skip

# Taken from the alias table rather than from codecs.lookup(), which also answers to
# unicode_escape and idna, and which keeps every miss in a cache for ever.
PYTHON_CODECS = {
    alias: codec
    for name, codec in (*encodings.aliases.aliases.items(), *((c, c) for c in _UNALIASED))
    if codec not in _NOT_CHARSETS and not codec.endswith("_codec")
    for alias in (name, codec)
}


@lru_cache(maxsize=1024)
def encoding_named(name: str) -> str | None:
    """The WHATWG name of an encoding, else its Python codec name, else None.

    >>> [encoding_named(name) for name in ("latin1", "IBM850", "hz-gb-2312", "base64")]
    ['windows-1252', 'cp850', 'hz', None]
    """
    if not (name.isascii() and name.isprintable()):
        return None
    standard = resolve_label(name)
    if standard == "x-user-defined":
        return "windows-1252"  # as HTML reads it in a meta tag
    if standard and standard != "replacement":
        return standard
    return PYTHON_CODECS.get(encodings.normalize_encoding(name.lower()))
