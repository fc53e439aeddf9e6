"""The probe command on exported tables, beside a loop around ftfy."""

import csv
import json
import random
import sys
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.fields import DAMAGES, sound_fields
from benchmarks.pages import Page
from benchmarks.processes import SCRAPY_CHARSET, Usage, measure
from benchmarks.tables import show

ROWS = 60_000
DAMAGED_SHARE = 0.05
# The share of each of DAMAGES among the damaged rows.
MIXES = {"UTF-8 read as windows-1252": (1, 0, 0, 0, 0, 0), "six kinds": (5, 1, 1, 1, 1, 1)}
LARGE_BYTES = 2_000_000_000
NAMES = ("id", "url", "title", "description", "price")

_FTFY_LOOP = """
import csv, json, sys
from ftfy import fix_encoding
with open(sys.argv[1], newline="") as source, open(sys.argv[2], "w", newline="") as copy:
    if sys.argv[1].endswith(".csv"):
        csv.writer(copy).writerows([fix_encoding(v) for v in row] for row in csv.reader(source))
    else:
        for item in map(json.loads, source):
            item = {k: fix_encoding(v) if isinstance(v, str) else v for k, v in item.items()}
            copy.write(json.dumps(item) + "\\n")
"""

Row = tuple[int, str, str, str, float]


def made_rows(pages: list[Page], mix: tuple[int, ...]) -> Iterator[tuple[Row, Row]]:
    """Each as it is given and as it was meant. Its texts are words of one language, drawn anew."""
    rng = random.Random(1)
    words: dict[str, list[str]] = {}
    for text, language in sound_fields(pages):
        words.setdefault(language, []).extend(word[:16] for word in text.split())
    languages, damages = list(words), list(DAMAGES.values())
    for number in count(1):
        language = rng.choice(languages)
        texts = given = [" ".join(rng.choices(words[language], k=n)) for n in (4, 12)]
        if rng.random() < DAMAGED_SHARE:
            [damage] = rng.choices(damages, mix)
            given = [damage(text, language) for text in texts]
            given = given if given != texts else [damages[0](text, language) for text in texts]
        url, price = f"https://shop.example/items/{number}?ref=list", rng.randrange(9999) / 100
        yield (number, url, given[0], given[1], price), (number, url, texts[0], texts[1], price)


def _save(path: Path, rows: list[Row]) -> None:
    with path.open("a", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows(rows if file.tell() else [NAMES, *rows])
        else:
            file.writelines(json.dumps(dict(zip(NAMES, row, strict=True))) + "\n" for row in rows)


def _probe(table: Path, out: Path, *options: str) -> Usage:
    return measure(SCRAPY_CHARSET, "probe", table, "--out", out, *options, may_exit_with=1)


def _wrong_rows(copy: Path, truth: Path) -> int:
    lines = (path.read_bytes().split(b"\n") for path in (copy, truth))
    return sum(one != other for one, other in zip(*lines, strict=True))


def table_time(pages: list[Page]) -> None:
    results = []
    for name, mix in MIXES.items():
        given, meant = zip(*islice(made_rows(pages, mix), ROWS), strict=True)
        for ending in ("csv", "jsonl"):
            with TemporaryDirectory() as folder:
                table, truth, theirs = (Path(folder, f"{n}.{ending}") for n in "abc")
                _save(table, list(given))
                _save(truth, list(meant))
                ours = _probe(table, Path(folder, "out")).cpu_seconds
                peer = measure(
                    sys.executable, "-Xutf8", "-c", _FTFY_LOOP, table, theirs
                ).cpu_seconds
                wrong = [_wrong_rows(c, truth) for c in (Path(folder, "out", table.name), theirs)]
            results.append(
                [f"{ending}, {name}", f"{ours:.1f}", f"{peer:.1f}", f"{ours / peer:.2f}", *wrong]
            )
    show([f"{ROWS:,} rows", "CPU s", "ftfy", "ratio", "wrong rows", "ftfy"], results)
    print()
    _time_by_format(list(given))


def _time_by_format(rows: list[Row]) -> None:
    import pyarrow
    from pyarrow import parquet
    from xlsxwriter import Workbook

    results = []
    with TemporaryDirectory() as folder:
        tables = [Path(folder, f"a.{ending}") for ending in ("csv", "jsonl", "parquet", "xlsx")]
        _save(tables[0], rows)
        _save(tables[1], rows)
        parquet.write_table(pyarrow.table(list(zip(*rows, strict=True)), NAMES), tables[2])
        with Workbook(tables[3], {"strings_to_urls": False, "strings_to_formulas": False}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([NAMES, *rows]):
                sheet.write_row(number, 0, row)
        for table in tables:
            one = _probe(table, Path(folder, "one"), "--jobs", "1").seconds
            every = _probe(table, Path(folder, "all")).seconds
            results.append([table.suffix[1:], f"{one:.1f}", f"{every:.1f}"])
    show([f"{len(rows):,} rows, six kinds", "seconds on one core", "on all"], results)


def table_memory(pages: list[Page]) -> None:
    from pyarrow import csv as arrow_csv
    from pyarrow import parquet

    rows = (given for given, _ in made_rows(pages, MIXES["UTF-8 read as windows-1252"]))
    results = []
    with TemporaryDirectory() as folder:
        table, packed = Path(folder, "a.csv"), Path(folder, "a.parquet")
        some = list(islice(rows, ROWS))
        while not table.exists() or table.stat().st_size < LARGE_BYTES:
            _save(table, some)
        with (
            (reader := arrow_csv.open_csv(table)),
            parquet.ParquetWriter(packed, reader.schema) as writer,
        ):
            for batch in reader:
                writer.write_batch(batch)
        for path in (table, packed):
            usage = _probe(path, Path(folder, "out"))
            size = f"{path.suffix[1:]}, {path.stat().st_size / 1e9:.1f} GB"
            results.append([size, f"{usage.seconds:.0f}", f"{usage.peak_megabytes:.0f}"])
    show(["One table, with a copy", "seconds", "peak MB"], results)
