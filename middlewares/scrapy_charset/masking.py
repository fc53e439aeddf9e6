"""Take secrets and personal data out of the samples and addresses that we keep."""

import re
from urllib.parse import urlsplit

MASK = "\N{HORIZONTAL ELLIPSIS}"
LONGEST_URL = 300

_CREDENTIALS = re.compile(r"(?<=://)[^/?#\s]*@")
# Anything beyond ASCII may be part of an address, because it may be a garbled letter.
_PART = r"""[^\s<>()"'/,:]"""
_EMAIL = rf"(?<!{_PART}){_PART}+?(?:@|＠|%40|&#0*64;|&#x40;|&commat;| ?[\[(]at[\])] ?){_PART}*"
_TOKEN = r"(?<![\w.-])(?=[\w.-]*?(?<![a-z0-9])(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{12})[\w.-]+"
_LONG_WORD = r"[a-z0-9]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_QUERY_VALUE = r"""(?<=[\w\]]=)[^\s&"'<>]+"""
_NAMED_SECRET = r"(?:(?<=bearer )|(?<=token: )|(?<=key: )|(?<=password: )|(?<=secret: ))[!-~]+"
_LONG_NUMBER = r"\d(?:[ ().-]{0,2}\d){8,}"
_FLAGS = re.ASCII | re.IGNORECASE
_IN_PATHS = "|".join((_EMAIL, _TOKEN, _LONG_WORD))
_IN_TEXT = "|".join((_IN_PATHS, _QUERY_VALUE, _NAMED_SECRET, _LONG_NUMBER))


def masked(sample: str) -> str:
    """A short text without its e-mail addresses, tokens, query values and long numbers.

    >>> masked("Écrivez à ann@example.com, clé sk_live_4eC39HqLyjWD")
    'Écrivez à …, clé …'
    """
    return re.sub(_IN_TEXT, MASK, without_credentials(sample), flags=_FLAGS)


def without_credentials(url: str) -> str:
    return _CREDENTIALS.sub("", url) if "@" in url else url


def safe_url(url: str) -> str:
    """Without credentials, path parameters, tokens, query values or the fragment.

    >>> safe_url("https://ann:pw@example.com/a;sid=1?q=secret&token#top")
    'https://example.com/a?q='
    """
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    if not parts.netloc and parts.scheme != "file":
        return f"{parts.scheme}:"  # the rest of a data: URL is the page itself
    path = re.sub(r";[^/]*", "", parts.path[:LONGEST_URL])
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    address += re.sub(_IN_PATHS, MASK, path, flags=_FLAGS)
    if names := "&".join(re.findall(r"(?:^|[&;])([^&;=]*=)", parts.query[:LONGEST_URL])):
        address += f"?{masked(names)}"
    elif parts.query or "@" in parts.netloc or path != parts.path:
        address += "" if address.endswith(MASK) else MASK
    return address[:LONGEST_URL]


def is_shortened(safe: str) -> bool:
    """Whether `safe_url()` has taken out something that a request for the page needs."""
    return "?" in safe or MASK in safe or len(safe) >= LONGEST_URL
