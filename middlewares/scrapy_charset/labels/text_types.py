"""Which media types promise text."""

_ENDINGS = ("/xml", "+xml", "json", "javascript")


def claims_text(media_type: str, url: str) -> bool:
    """Sites send sitemap.xml.gz as XML, and spiders know to unpack it."""
    is_text_type = media_type.startswith("text/") or media_type.endswith(_ENDINGS)
    return is_text_type and not url.partition("?")[0].endswith(".gz")
