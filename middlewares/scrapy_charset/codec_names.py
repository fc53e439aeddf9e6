"""The name with which Python, and so pandas, reads a body most like a browser does."""

from contextlib import suppress

from scrapy_charset.decoding import UTF8, WESTERN, decode, is_single_byte, python_codec
from scrapy_charset.document import Document

# Browsers read each of these as a union of variants, which Python keeps apart.
_VARIANTS = {
    "GBK": ("gb18030",),
    "Big5": ("cp950", "big5hkscs"),
    "EUC-JP": ("euc_jp", "euc_jis_2004"),
    "ISO-2022-JP": ("iso2022_jp", "iso2022_jp_ext", "iso2022_jp_2004"),
    WESTERN: ("cp1252", "latin-1"),
}
_WITH_BOM = {
    UTF8: "utf-8-sig", "UTF-16LE": "utf-16", "UTF-16BE": "utf-16",
    "utf_32_le": "utf-32", "utf_32_be": "utf-32",
}  # fmt: skip


def codec_of(document: Document, encoding: str, bom: str | None) -> str:
    if bom == encoding and bom in _WITH_BOM:
        return _WITH_BOM[bom]
    variants = _VARIANTS.get(encoding) or (python_codec(encoding),)
    if len(variants) == 1 or (document.is_ascii and encoding != "ISO-2022-JP"):
        return variants[0]
    is_short = is_single_byte(encoding)
    data = document.high_bytes if is_short else document.body
    text = decode(data, encoding) if is_short else document.text(encoding)
    readable = []
    for codec in variants:
        with suppress(UnicodeDecodeError, RuntimeError):  # the second is from ISO-2022
            if data.decode(codec) == text:
                return codec
            readable.append(codec)
    return (*readable, *variants)[0]
