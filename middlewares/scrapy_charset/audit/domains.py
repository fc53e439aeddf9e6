"""Hosts, rolled up to the domain that someone registered."""

from collections.abc import Callable
from functools import cache, lru_cache


@cache
def _extractor() -> Callable[[str], str]:
    from tldextract import TLDExtract  # imports requests, which a crawl may never need

    # The bundled list only. Its private section keeps two sites on github.io apart.
    extract = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)

    def registered(host: str) -> str:
        parts = extract(host)
        if parts.suffix or parts.ipv4 or ":" in host:
            return parts.top_domain_under_public_suffix or host
        return ".".join(host.split(".")[-2:])

    return registered


@lru_cache(maxsize=4096)
def registrable_domain(host: str) -> str:
    """
    >>> registrable_domain("news.example.co.uk"), registrable_domain("127.0.0.2")
    ('example.co.uk', '127.0.0.2')
    """
    return _extractor()(host)
