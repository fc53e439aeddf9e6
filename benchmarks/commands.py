"""The report and probe commands on large inputs, start-up included."""

import io
import sqlite3
import sys
import time
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.processes import measure
from benchmarks.scores import Slices
from benchmarks.tables import show
from crawler.demo_site.hosts import HOSTS
from scrapy_charset import resolve
from scrapy_charset.audit.recorder import Recorder

REPORTED_HOSTS = 100_000
PROBED_FILES = 2000
ARCHIVE_MEGABYTES = (100, 1000)
ROUNDS = 3
FOUND_LOST = 1  # the exit status of `probe`; real pages have some losses
PROGRAMS = Path(sys.executable).parent


def report_time() -> None:
    pages = [
        (page.body, resolve(page.body, page.content_type))
        for host in HOSTS.values()
        for page in host.values()
    ]
    with TemporaryDirectory() as folder:
        store = Path(folder, "audit.db")
        recorder = Recorder(str(store))
        for number, (body, resolution) in enumerate(islice(cycle(pages), 2 * REPORTED_HOSTS)):
            host = f"www.site{number // 2}.com"
            recorder.record(host, f"https://{host}/{number}", body, resolution)
        recorder.close()
        reading = min(_reading_seconds(store) for _ in range(ROUNDS))
        rows = [["read its rows", f"{reading:.2f}", "1.0", ""]]
        for kind in ("table", "json", "csv", "html"):
            output = Path(folder, f"report.{kind}")
            command = (PROGRAMS / "scrapy-charset", "report", store, "-o", output, "--force")
            seconds = min(measure(*command).seconds for _ in range(ROUNDS))
            rows.append(
                [
                    kind,
                    f"{seconds:.2f}",
                    f"{seconds / reading:.1f}",
                    f"{output.stat().st_size / 1e6:.1f}",
                ]
            )
    show([f"{REPORTED_HOSTS:,} hosts", "seconds", "ratio", "MB written"], rows)


def _reading_seconds(store: Path) -> float:
    start = time.perf_counter()
    with closing(sqlite3.connect(store)) as database:
        database.execute("SELECT * FROM patterns").fetchall()
    return time.perf_counter() - start


def probe_time(slices: Slices) -> None:
    cases = slices["as-served"] + slices["unlabelled"]
    with TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.html") for number in range(PROBED_FILES)]
        for file, case in zip(files, cycle(cases)):
            file.write_bytes(case.body)
        commands = {
            "probe": ("scrapy-charset", "probe"),
            "chardetect": ("chardetect",),
            "normalizer": ("normalizer", "--minimal"),
        }
        seconds = {
            name: min(
                measure(
                    PROGRAMS / program,
                    *flags,
                    *files,
                    may_exit_with=FOUND_LOST if name == "probe" else 0,
                ).seconds
                for _ in range(ROUNDS)
            )
            for name, (program, *flags) in commands.items()
        }
    rows = [
        [name, f"{taken:.2f}", f"{taken / seconds['probe']:.1f}"] for name, taken in seconds.items()
    ]
    show([f"{PROBED_FILES:,} files", "seconds", "ratio"], rows)


def archive_memory(slices: Slices) -> None:
    rows = []
    with TemporaryDirectory() as folder, Path(folder, "pages.warc").open("wb") as archive:
        writer = WARCWriter(archive, gzip=False)
        cases = enumerate(cycle(slices["both-lie"]))
        for megabytes in ARCHIVE_MEGABYTES:
            while archive.tell() < megabytes * 1e6:
                number, case = next(cases)
                headers = StatusAndHeaders(
                    "200 OK", [("Content-Type", case.content_type)], "HTTP/1.1"
                )
                url = f"http://site{number % 100}.example/{number}"
                writer.write_record(
                    writer.create_warc_record(
                        url, "response", io.BytesIO(case.body), http_headers=headers
                    )
                )
            archive.flush()
            usage = measure(
                PROGRAMS / "scrapy-charset",
                "probe",
                archive.name,
                "--format",
                "jsonl",
                may_exit_with=FOUND_LOST,
            )
            rows.append(
                [f"{megabytes:,} MB", f"{usage.seconds:.1f}", f"{usage.peak_megabytes:.0f}"]
            )
    show(["Archive", "seconds", "peak MB of the largest process"], rows)
