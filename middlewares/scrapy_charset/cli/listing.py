"""The probe command's output, a document at a time."""

import csv
import json
import sys
import textwrap
from collections.abc import Callable

from scrapy_charset.safe_text import printable, spreadsheet_cell
from scrapy_charset.sources.judging import Judgement

_ROW = "{:<9} {:<14} {:<9} {:>5}  {}"
_CSV_COLUMNS = (
    "path", "status", "encoding", "source", "confidence", "header", "meta", "findings",
    "lost_characters", "nfc", "invisible",
)  # fmt: skip
EXPLANATION_WIDTH = 100


def start_listing(kind: str, explain: bool) -> Callable[[Judgement], None]:
    """Print the heading, and return what prints a document."""
    if kind == "jsonl":
        return lambda judgement: _json_line(judgement, explain)
    if kind == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(_CSV_COLUMNS + ("explanation",) * explain)
        return lambda judgement: writer.writerow(_csv_row(judgement, explain))
    print(_ROW.format("Status", "Encoding", "Source", "Conf.", "Document"))
    return lambda judgement: _table_row(judgement, explain)


def _json_line(judgement: Judgement, explain: bool) -> None:
    record = {"path": judgement.name, **judgement.provenance.to_dict()}
    record |= {"nfc": judgement.is_nfc, "invisible": judgement.invisible}
    if explain:
        record["explanation"] = judgement.provenance.explain()
    print(json.dumps(record))


def _csv_row(judgement: Judgement, explain: bool) -> list[str]:
    p = judgement.provenance
    cells = [
        *(judgement.name, p.status, p.encoding, p.source, p.confidence),
        *(label and label.raw for label in (p.header, p.meta)),
        *(" ".join(p.findings), p.lost_characters, str(judgement.is_nfc).lower()),
        " ".join(_invisible(judgement)),
    ]
    return list(map(spreadsheet_cell, [*cells, p.explain()] if explain else cells))


def _table_row(judgement: Judgement, explain: bool) -> None:
    p = judgement.provenance
    notes = [*p.findings, *["not NFC"] * (not judgement.is_nfc), *_invisible(judgement)]
    if p.lost_characters:
        notes.append(f"{p.lost_characters:,} lost")
    name = printable(judgement.name) + (f"  ({', '.join(notes)})" if notes else "")
    facts = (p.encoding, p.source, f"{p.confidence:.2f}") if p.encoding else ("-", "-", "-")
    print(_ROW.format(p.status, *facts, name))
    if explain:
        print(
            textwrap.fill(
                p.explain(),
                EXPLANATION_WIDTH,
                initial_indent="    ",
                subsequent_indent="    ",
                break_on_hyphens=False,
            )
        )


def _invisible(judgement: Judgement) -> list[str]:
    return [f"{code_point}x{count}" for code_point, count in judgement.invisible.items()]
