"""What a crawl shows of its charsets: stats, first findings by host, and a closing summary."""

import logging
from collections import Counter

from scrapy.statscollectors import StatsCollector

from scrapy_charset.audit.domains import registrable_domain
from scrapy_charset.explanation import counted
from scrapy_charset.masking import masked, safe_url
from scrapy_charset.provenance import Finding, Provenance, Status
from scrapy_charset.safe_text import printable

logger = logging.getLogger(__name__)

# Broad crawls meet hosts and junk labels without end; past these, new ones are only counted.
MOST_HOSTS = 100_000
MOST_LABELS = 1_000
SUMMARY_ROWS = 10


class Monitor:
    def __init__(self, stats: StatsCollector) -> None:
        self._stats = stats
        self._shown: dict[str, frozenset[Finding]] = {}
        self._garbled: Counter[str] = Counter()
        self._unmended: Counter[str] = Counter()
        # For each host and cause, what was logged of its first binary response.
        self.binary_notes: dict[tuple[str, str], str] = {}

    def count(self, name: str, amount: int = 1) -> None:
        self._stats.inc_value(f"charset/{name}", amount)

    def observe(self, host: str, provenance: Provenance) -> None:
        self.count("responses")
        self.count(f"status/{provenance.status}")
        self.count(f"encoding/{provenance.encoding}")
        self.count(f"source/{provenance.source}")
        for finding in provenance.findings:
            self.count(f"finding/{finding}")
        if provenance.lost_characters:
            self.count("lost_characters", provenance.lost_characters)
        if provenance.browser_garbles:
            self.count("garbled_by_scrapy")
        if provenance.findings and (host in self._shown or len(self._shown) < MOST_HOSTS):
            self._observe_findings(host, provenance)

    def observe_binary(self, host: str, url: str, cause: str) -> None:
        self.count("binary/called_text")
        if (host, cause) not in self.binary_notes and len(self.binary_notes) < MOST_HOSTS:
            note = f"{printable(safe_url(url))} claims to be text and is binary: {cause}"
            self.binary_notes[host, cause] = note
            logger.warning("%s", note)

    def _observe_findings(self, host: str, provenance: Provenance) -> None:
        shown = self._shown.get(host, frozenset())
        if not shown.issuperset(provenance.findings):
            self._shown[host] = shown.union(provenance.findings)
            findings = ", ".join(provenance.findings)
            logger.info("%s shows %s. %s", printable(host), findings, masked(provenance.explain()))
        if provenance.browser_garbles:
            self._garbled[host] += 1
        for label in filter(None, (provenance.header, provenance.meta)):
            has_room = label.raw in self._unmended or len(self._unmended) < MOST_LABELS
            if not label.encodings and has_room:
                self._unmended[label.raw] += 1

    def summarise(self) -> None:
        def stat(name: str) -> int:
            return int(self._stats.get_value(f"charset/{name}", 0))

        statuses = ", ".join(f"{stat(f'status/{s}'):,} {s}" for s in Status if s != Status.BINARY)
        lines = [
            f"Charset summary: {counted(stat('responses'), 'text response')} ({statuses}). "
            f"Stock Scrapy garbles {stat('garbled_by_scrapy'):,}."
        ]
        if unsure := stat("finding/unsure"):
            lines.append(f"Unsure of the encoding: {counted(unsure, 'response')}")
        if binary := stat("binary/called_text"):
            lines.append(f"Called text, but binary: {counted(binary, 'response')}")
        domains: Counter[str] = Counter()
        for host, pages in self._garbled.items():
            domains[registrable_domain(host)] += pages
        for title, counts in (("Worst domains", domains), ("Labels not mended", self._unmended)):
            if counts:
                rows = (f'"{printable(k)}" ({n:,})' for k, n in counts.most_common(SUMMARY_ROWS))
                lines.append(f"{title}: {', '.join(rows)}")
        logger.info("%s", "\n".join(lines))
