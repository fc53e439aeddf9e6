"""The probe command's output, a document at a time."""

import csv
import json
import sys
import textwrap
from collections.abc import Callable

from scrapy_charset.explanation import counted
from scrapy_charset.provenance import COLUMNS, Status, as_columns
from scrapy_charset.safe_text import printable, spreadsheet_cell
from scrapy_charset.sources.results import Judgement
from scrapy_charset.sources.source import Capture

_ROW = "{:<9} {:<14} {:<9} {:>5}  {}"
_CSV_COLUMNS = ("path", *COLUMNS, "nfc", "invisible")
EXPLANATION_WIDTH = 100


def start_listing(kind: str, explain: bool) -> Callable[[Judgement], None]:
    """Print the heading, and return what prints a document."""
    if kind == "jsonl":
        return lambda judgement: _json_line(judgement, explain)
    if kind == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(_CSV_COLUMNS + ("explanation",) * explain + Capture._fields)
        return lambda judgement: writer.writerow(_csv_row(judgement, explain))
    print(_ROW.format("Status", "Encoding", "Source", "Conf.", "Document"))
    return lambda judgement: _table_row(judgement, explain)


def _json_line(judgement: Judgement, explain: bool) -> None:
    record = {"path": judgement.name, **judgement.provenance.to_dict()}
    record |= {"nfc": judgement.is_nfc, "invisible": judgement.invisible}
    if judgement.capture:
        record |= judgement.capture._asdict()
    if table := judgement.table:
        record["rows"] = table.rows
        record |= {f"{s}_values": table.total(s) for s in (Status.REPAIRED, Status.LOST)}
    if explain:
        record["explanation"] = judgement.provenance.explain()
    print(json.dumps(record))


def _csv_row(judgement: Judgement, explain: bool) -> list[str]:
    cells = [
        judgement.name,
        *as_columns(judgement.provenance.to_dict()).values(),
        str(judgement.is_nfc).lower(),
        " ".join(_invisible(judgement)),
        *([judgement.provenance.explain()] if explain else []),
        *(judgement.capture or [None] * len(Capture._fields)),
    ]
    return list(map(spreadsheet_cell, cells))


def _table_row(judgement: Judgement, explain: bool) -> None:
    p = judgement.provenance
    notes = [*p.findings, *["not NFC"] * (not judgement.is_nfc), *_invisible(judgement)]
    if p.lost_characters:
        notes.append(f"{counted(p.lost_characters, 'character')} lost")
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
