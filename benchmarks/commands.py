"""The probe command on large inputs, start-up included."""

import io
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.cluster import local_cluster
from benchmarks.processes import PROGRAMS, SCRAPY_CHARSET, Usage, measure
from benchmarks.scores import Slices
from benchmarks.tables import show
from scrapy_charset.explanation import counted

PROBED_FILES = 2000
ARCHIVE_MEGABYTES = (100, 1000)
CLUSTER_FILES, CLUSTER_MEGABYTES = 24, 100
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


def _fill(path: Path, slices: Slices, megabytes: int) -> None:
    with path.open("wb") as archive:
        writer = WARCWriter(archive, gzip=False)
        for number, case in enumerate(cycle(slices["both-lie"])):
            if archive.tell() >= megabytes * 1e6:
                return
            headers = StatusAndHeaders("200 OK", [("Content-Type", case.content_type)], "HTTP/1.1")
            url, body = f"http://site{number % 100}.example/{number}", io.BytesIO(case.body)
            writer.write_record(
                writer.create_warc_record(url, "response", body, http_headers=headers)
            )


def _probe(*arguments: object) -> Usage:
    return measure(
        SCRAPY_CHARSET, "probe", *arguments, "--format", "jsonl", may_exit_with=FOUND_LOST
    )


def archive_memory(slices: Slices) -> None:
    rows = []
    with TemporaryDirectory() as folder:
        for megabytes in ARCHIVE_MEGABYTES:
            _fill(archive := Path(folder, "pages.warc"), slices, megabytes)
            usage = _probe(archive)
            rows.append(
                [f"{megabytes:,} MB", f"{usage.seconds:.1f}", f"{usage.peak_megabytes:.0f}"]
            )
    show(["Archive", "seconds", "peak MB of the largest process"], rows)


def cluster_time(slices: Slices) -> None:
    with TemporaryDirectory() as folder:
        for number in range(CLUSTER_FILES):
            _fill(Path(folder, f"{number}.warc"), slices, CLUSTER_MEGABYTES)
        usages = {"no cluster, --jobs 1": _probe(folder, "--jobs", 1)}
        for workers in (1, 2, 4):
            with local_cluster(workers) as (address, _):
                usages[counted(workers, "worker")] = _probe(folder, "--scheduler", address)
    one = usages["1 worker"].seconds
    show(
        [
            f"{CLUSTER_FILES} archives of {CLUSTER_MEGABYTES} MB",
            "seconds",
            "speed-up",
            "CPU of the command",
        ],
        (
            [name, f"{u.seconds:.1f}", f"{one / u.seconds:.2f}", f"{u.cpu_seconds:.1f}"]
            for name, u in usages.items()
        ),
    )
