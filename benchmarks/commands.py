"""The probe command on large inputs, start-up included."""

import io
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.processes import PROGRAMS, measure
from benchmarks.scores import Slices
from benchmarks.tables import show

PROBED_FILES = 2000
ARCHIVE_MEGABYTES = (100, 1000)
ROUNDS = 3
FOUND_LOST = 1  # the exit status of `probe`; real pages have some losses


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
