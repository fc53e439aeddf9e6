"""The probe command, and inputs for it."""

import gzip
import io
import json

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from crawler.demo_site.hosts import page
from tests.crawling import command

LYING = page("ru", "windows-1251", "iso-8859-1")


def probe(*arguments, **options):
    done = command("probe", *arguments, "--format", "jsonl", **options)
    return done, [json.loads(line) for line in done.stdout.splitlines()]


def write(folder, files):
    for name, body in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(body)
    return folder


def warc(urls, packed=True, coding="gzip", body=None):
    writer = WARCWriter(archive := io.BytesIO(), gzip=packed)
    for url in urls:
        headers = StatusAndHeaders(
            "200 OK",
            [("Content-Type", LYING.content_type), ("Content-Encoding", coding)],
            "HTTP/1.1",
        )
        writer.write_record(
            writer.create_warc_record(
                url, "response", io.BytesIO(body or gzip.compress(LYING.body)), http_headers=headers
            )
        )
    return archive.getvalue()


def garbled(text):
    return text.encode().decode("latin-1")


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
