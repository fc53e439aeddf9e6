"""What each count and finding means, and what a site's owner should change."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from scrapy_charset.audit.report.summary import Domain
from scrapy_charset.audit.store.records import (
    ASCII,
    LOCAL_HOST,
    OTHER_LABELS,
    UNANSWERED,
    Outcome,
    Pattern,
)
from scrapy_charset.decoding import UTF8, WESTERN, is_standard, is_wide
from scrapy_charset.provenance import Finding, Status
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
    "binary": "Sent as text, but not text. These are not counted as pages.",
    "unanswered": "The server gave an error, such as 503, and no page.",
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
    Finding.UNSURE: "We had to guess: another encoding came close, or none fits.",
}

_DAMAGE = {
    Finding.MIXED: (
        "parts of the pages are in another encoding: "
        "convert every template, include and feed to {target}"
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
_UNREAD: dict[str, str] = {
    Status.BINARY: (
        "The type says text, and the bytes are not. If they are compressed, send "
        "`Content-Encoding` and compress them only once. If not, send their true `Content-Type`."
    ),
    UNANSWERED: "The server failed or refused. Crawl again later, or more slowly.",
}
_WRONGLY_FORCED = (
    "You forced {0} with CHARSET_DOMAIN_ENCODINGS, `charset_encoding` or `--encoding`, and these "
    "pages are not in it. Remove that, and run again. If other pages need {0}, give it as a "
    "hint, which the bytes can overrule: CHARSET_DOMAIN_HINTS or `--hint`."
)


@lru_cache(maxsize=4096)
def advice_for(pattern: Pattern) -> str:
    """For the site's owner, unless the fault is the user's own."""
    if pattern.is_unread:
        return _UNREAD[pattern.status]
    if pattern.is_wrongly_forced:
        return printable(_WRONGLY_FORCED.format(pattern.encoding))
    findings = pattern.findings.split()
    remarks = [*_on_labels(pattern, findings)]
    target = pattern.encoding if _suits_the_web(pattern.encoding) else UTF8
    remarks += [
        text.format(encoding=pattern.encoding, target=target)
        for finding, text in _DAMAGE.items()
        if finding in findings
    ]
    if Finding.UNSURE in findings:
        remarks.insert(0, f"the encoding is a guess, so check that {pattern.encoding} reads well")
    sentences = (f"{remark[0].upper()}{remark[1:]}." for remark in remarks)
    return printable(" ".join(sentences)) or "Nothing to change."


class Hint(NamedTuple):
    reason: str
    line: str


def hint_for(domain: Domain) -> Hint | None:
    """For whoever crawls a domain with unsure pages."""
    if not domain.counts.unsure:
        return None
    sure: defaultdict[str, Counter[str]] = defaultdict(Counter)
    guesses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for entry in domain.entries:
        pattern = entry.pattern
        if Finding.UNSURE in pattern.findings:
            guesses[entry.host][pattern.encoding] += entry.responses
        elif _tells_legacy_encoding(pattern) and not pattern.is_wrongly_forced:
            sure[entry.host][pattern.encoding] += entry.responses
    hints = {host: pages.most_common(1)[0][0] for host, pages in (guesses | sure).items()}
    # A hint holds for subdomains too, which may be in other languages.
    agreed = set(hints.values())
    hints = {domain.name: agreed.pop()} if len(agreed) == 1 else {h: hints[h] for h in guesses}
    where, line = "add this to your settings", f"CHARSET_DOMAIN_HINTS = {json.dumps(hints)}"
    if domain.name == LOCAL_HOST:
        where, line = "pass this to probe", f"--hint {hints[LOCAL_HOST]}"
    is_borne_out = guesses.keys() <= sure.keys() or (sure and domain.name in hints)
    basis = "the encoding of the pages that we are sure of" if is_borne_out else "our best guess"
    reason = (
        f"To steer the unsure pages, {where}. It names {basis}. "
        "If another one reads better, name that, or the language:"
    )
    return Hint(reason, printable(line))


def _tells_legacy_encoding(pattern: Pattern) -> bool:
    """Servers put a Western label on anything, and over plain ASCII it passes for true."""
    is_default = pattern.encoding == WESTERN and pattern.stock == Outcome.RIGHT
    return _suits_the_web(pattern.encoding) and pattern.encoding != UTF8 and not is_default


def _suits_the_web(encoding: str) -> bool:
    """Browsers must know it, and a document must be able to declare it."""
    return is_standard(encoding) and not is_wide(encoding)


def _on_labels(pattern: Pattern, findings: list[str]) -> Iterator[str]:
    faults = list(_label_faults(pattern, findings))
    if pattern.encoding == ASCII:  # any label fits, and a wrong one would harm the other pages
        yield from (f"{fault}: name the encoding of the site's other pages" for fault, _ in faults)
    elif _suits_the_web(pattern.encoding):
        label = pattern.encoding.lower()
        yield from (f"{fault}: {fix.format(label)}" for fault, fix in faults)
    elif faults:
        all_faults = "; ".join(fault for fault, _ in faults)
        yield f"{all_faults}: convert the pages to UTF-8, and make every label say `utf-8`"
    if Finding.BOM_WRONG in findings:
        truth = pattern.encoding
        yield f"the pages start with a byte order mark that does not fit {truth}: remove it"


def _label_faults(pattern: Pattern, findings: list[str]) -> Iterator[tuple[str, str]]:
    """Each with its fix, which has a place for the right label."""
    send, truth = "send `charset={}`", pattern.encoding
    faults = []
    for place, raw, wrong, fix in (
        ("the header", pattern.header, Finding.HEADER_WRONG, send),
        ("the document", pattern.meta, Finding.META_WRONG, "declare `{}` in it"),
    ):
        if wrong in findings:
            faults.append((f"{place} says {raw} and the pages are {truth}", fix))
        elif raw and raw != OTHER_LABELS and mend(raw).rule is not Rule.STANDARD:
            problem = "which browsers reject" if mend(raw).encoding else "which names no encoding"
            faults.append((f'{place} says "{raw}", {problem}', fix))
    if faults:
        yield from faults
    elif Finding.LABELS_CONFLICT in findings:
        yield "the labels disagree", "make all of them say `{}`"
    elif Finding.LABEL_MENDED in findings or Finding.LABEL_UNKNOWN in findings:
        yield "a label is malformed, and browsers ignore it", "write exactly `; charset={}`"
    elif Finding.UNDECLARED in findings:
        yield f"nothing declares an encoding and the pages are {truth}", send
