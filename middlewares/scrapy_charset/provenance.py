"""The record of how a document's text was arrived at."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from scrapy_charset.explanation import explain


class Source(StrEnum):
    OVERRIDE = "override"
    BOM = "bom"
    HEADER = "header"
    META = "meta"
    DETECTOR = "detector"
    DEFAULT = "default"


class Status(StrEnum):
    CLEAN = "clean"
    REPAIRED = "repaired"
    LOST = "lost"
    BINARY = "binary"


class Finding(StrEnum):
    HEADER_WRONG = "header-wrong"
    META_WRONG = "meta-wrong"
    BOM_WRONG = "bom-wrong"
    LABELS_CONFLICT = "labels-conflict"
    LABEL_MENDED = "label-mended"
    LABEL_UNKNOWN = "label-unknown"
    UNDECLARED = "undeclared"
    MIXED = "mixed"
    DOUBLE_ENCODED = "double-encoded"
    INVALID_BYTES = "invalid-bytes"
    REPLACEMENT_CHARACTERS = "replacement-characters"
    UNREADABLE = "unreadable"
    TRUNCATED = "truncated"
    UNSURE = "unsure"


WRONG_LABELS = frozenset({Finding.HEADER_WRONG, Finding.META_WRONG, Finding.BOM_WRONG})


class Step(StrEnum):
    MIXED = "mixed"
    STRAY_BYTES = "stray-bytes"
    REALIGNED = "realigned"
    DOUBLE_ENCODED = "double-encoded"
    C1_CONTROLS = "c1-controls"
    SURROGATES = "surrogates"


@dataclass(frozen=True, slots=True)
class Declaration:
    """A label as it was sent, and what it names. `encodings` has every member of a list."""

    raw: str
    encodings: tuple[str, ...]
    rule: str
    language: str | None = None

    @property
    def encoding(self) -> str | None:
        return self.encodings[0] if self.encodings else None

    def to_dict(self) -> dict[str, Any]:
        return {"raw": self.raw, "encoding": self.encoding, "rule": str(self.rule)}


@dataclass(frozen=True, slots=True)
class Detection:
    """What the bytes alone say. `by` is "structure", "byte-model" or "cchardet"."""

    encoding: str
    by: str
    language: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"encoding": self.encoding, "by": self.by, "language": self.language}


@dataclass(frozen=True, slots=True)
class Repair:
    """Spans that were written in `encoding`, and were or would have been `misread_as` another."""

    step: Step
    encoding: str
    misread_as: str
    spans: int
    before: str
    after: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "step": self.step.value,
            "encoding": self.encoding,
            "misread_as": self.misread_as,
            "spans": self.spans,
            "before": self.before,
            "after": self.after,
        }


@dataclass(frozen=True, slots=True)
class Provenance:
    """docs/provenance.md describes each field."""

    encoding: str | None
    source: Source
    status: Status
    confidence: float
    header: Declaration | None = None
    meta: Declaration | None = None
    bom: str | None = None
    detector: Detection | None = None
    runners_up: tuple[tuple[str, float], ...] = ()
    browser_encoding: str | None = None
    browser_garbles: bool | None = None
    findings: tuple[Finding, ...] = ()
    repairs: tuple[Repair, ...] = ()
    repair_skipped: str | None = None
    lost_characters: int = 0
    lost_positions: tuple[int, ...] = ()
    inferred_characters: int = 0
    codec: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The record in plain JSON types."""
        return {
            "encoding": self.encoding,
            "codec": self.codec,
            "source": str(self.source),
            "status": str(self.status),
            "confidence": self.confidence,
            "header": self.header and self.header.to_dict(),
            "meta": self.meta and self.meta.to_dict(),
            "bom": self.bom,
            "detector": self.detector and self.detector.to_dict(),
            "runners_up": dict(self.runners_up),
            "browser_encoding": self.browser_encoding,
            "browser_garbles": self.browser_garbles,
            "findings": list(map(str, self.findings)),
            "repairs": list(map(Repair.to_dict, self.repairs)),
            "repair_skipped": self.repair_skipped,
            "lost_characters": self.lost_characters,
            "lost_positions": list(self.lost_positions),
            "inferred_characters": self.inferred_characters,
        }

    def explain(self) -> str:
        """A few sentences for a person."""
        return explain(self.to_dict())


@dataclass(frozen=True, slots=True)
class RepairedText:
    """The fields mean what a provenance's do; docs/provenance.md describes them."""

    text: str
    status: Status = Status.CLEAN
    findings: tuple[Finding, ...] = ()
    repairs: tuple[Repair, ...] = ()
    lost_characters: int = 0
    inferred_characters: int = 0
    lost_positions: tuple[int, ...] = ()


def as_lost(provenance: Provenance, finding: Finding) -> Provenance:
    """With damage that its text does not show. A binary body stays binary."""
    status = Status.BINARY if provenance.status is Status.BINARY else Status.LOST
    findings = tuple(dict.fromkeys((*provenance.findings, finding)))
    return replace(provenance, status=status, findings=findings)


COLUMNS = (
    "status", "encoding", "source", "confidence", "header", "meta", "findings", "lost_characters",
)  # fmt: skip


def as_columns(record: dict[str, Any]) -> dict[str, Any]:
    """The main keys of `to_dict()`, each with one plain value, for a row of a table."""
    labels = {name: record[name] and record[name]["raw"] for name in ("header", "meta")}
    plain = labels | {"findings": " ".join(record["findings"])}
    return {name: plain.get(name, record[name]) for name in COLUMNS}
