"""What each count and finding means, and what a site's owner should change."""

from collections.abc import Iterator
from functools import lru_cache

from scrapy_charset.audit.store.records import ASCII, OTHER_LABELS, Pattern
from scrapy_charset.decoding import is_standard, is_wide
from scrapy_charset.provenance import Finding
from scrapy_charset.safe_text import printable
from scrapy_charset_aliases import Rule, mend

NO_PAGES = (
    "No page was recorded. Check that the crawl fetched text pages, and that CHARSET_AUDIT "
    "or --audit names this store. --list-runs shows the pages of each run."
)
MEANINGS = {
    "garbled": "Stock Scrapy reads other text than the site meant.",
    "guessed": "No usable label, so stock Scrapy has to guess. It is usually right.",
    "mislabelled": "The header, the meta tag or the byte order mark names a wrong encoding.",
    "repaired": "The text was damaged, and all of it was restored.",
    "lost": "Damage remains. Only a sound copy from the site can help.",
    Finding.HEADER_WRONG: "The Content-Type header names an encoding that gives the wrong text.",
    Finding.META_WRONG: "The page's own label names an encoding that gives the wrong text.",
    Finding.BOM_WRONG: "The byte order mark at the start does not fit the rest of the page.",
    Finding.LABELS_CONFLICT: "The header and the page name different encodings.",
    Finding.LABEL_MENDED: "A label is misspelled. Browsers ignore it, but it can be understood.",
    Finding.LABEL_UNKNOWN: "A label names no encoding at all.",
    Finding.UNDECLARED: "Nothing says which encoding the page is in.",
    Finding.MIXED: "One page holds parts in different encodings.",
    Finding.DOUBLE_ENCODED: "The site misread its own text and saved it again: é became Ã©.",
    Finding.INVALID_BYTES: "Some bytes are no character in the page's encoding.",
    Finding.REPLACEMENT_CHARACTERS: "Some characters were destroyed before the page was served.",
    Finding.UNREADABLE: "Some text is garbled beyond repair, or has ? for its letters.",
    Finding.TRUNCATED: "The page was cut off before its end.",
    Finding.UNSURE: "The encoding is a guess: another came close, or none fits well.",
}

_DAMAGE = {
    Finding.MIXED: (
        "parts of the pages are in another encoding: "
        "convert every template, include and feed to {encoding}"
    ),
    Finding.DOUBLE_ENCODED: (
        "some text was encoded twice: "
        "check the charset of database connections and imports, and convert the stored text once"
    ),
    Finding.INVALID_BYTES: (
        "some bytes are not valid {encoding}: "
        "cut text at characters, not at bytes, and convert pasted text"
    ),
    Finding.REPLACEMENT_CHARACTERS: (
        "characters were destroyed before the pages were served: restore the text from its source"
    ),
    Finding.UNREADABLE: (
        "some text is garbled or has ? for its letters: restore it from its source"
    ),
    Finding.TRUNCATED: "the pages were cut off on their way or in the archive: fetch them again",
}


@lru_cache(maxsize=4096)
def advice_for(pattern: Pattern) -> str:
    findings = pattern.findings.split()
    remarks = [*_on_labels(pattern, findings)]
    remarks += [
        text.format(encoding=pattern.encoding) for f, text in _DAMAGE.items() if f in findings
    ]
    sentences = (f"{remark[0].upper()}{remark[1:]}." for remark in remarks)
    return printable(" ".join(sentences)) or "Nothing to change."


def _on_labels(pattern: Pattern, findings: list[str]) -> Iterator[str]:
    truth = pattern.encoding
    usable = truth != ASCII and is_standard(truth)
    label = truth.lower() if usable else "utf-8"
    first = "" if usable or truth == ASCII else "convert them to UTF-8 and "
    fixes = {
        "the header": f"{first}send `charset={label}`",
        "the document": f"{first}declare `{'utf-8' if is_wide(truth) else label}` in it",
    }
    said = 0
    places = (
        ("the header", pattern.header, Finding.HEADER_WRONG),
        ("the document", pattern.meta, Finding.META_WRONG),
    )
    for place, raw, wrong in places:
        rule = mend(raw).rule if raw and raw != OTHER_LABELS else Rule.STANDARD
        if wrong in findings:
            yield f"{place} says {raw} and the pages are {truth}: {fixes[place]}"
        elif rule is not Rule.STANDARD:
            problem = "which browsers reject" if mend(raw).encoding else "which names no encoding"
            yield f'{place} says "{raw}", {problem}: {fixes[place]}'
        else:
            continue
        said += 1
    if Finding.BOM_WRONG in findings:
        yield f"the pages start with a byte order mark that does not fit {truth}: remove it"
    if said:
        return
    if Finding.LABELS_CONFLICT in findings:
        yield f"the labels disagree: make all of them say `{label}`"
    elif Finding.LABEL_MENDED in findings or Finding.LABEL_UNKNOWN in findings:
        yield f"a label is malformed, and browsers ignore it: write exactly `; charset={label}`"
    elif Finding.UNDECLARED in findings:
        yield f"nothing declares an encoding and the pages are {truth}: {fixes['the header']}"
