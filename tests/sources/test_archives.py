import gzip
import random
import socket
import zipfile
import zlib
from threading import Thread

import brotli
import pytest

from scrapy_charset import provenance_of
from scrapy_charset.sources.compression import zstd
from tests.crawling import command, fetch, report
from tests.sources.probing import LYING, probe, warc, write


def test_an_archive_feeds_the_audit_with_each_records_headers_on_all_cores(tmp_path):
    urls = [f"http://site{n % 2}.com/{n}" for n in range(500)]
    write(tmp_path, {"crawl.warc.gz": warc(urls)})
    done, records = probe(
        tmp_path / "crawl.warc.gz", "--audit", tmp_path / "audit.db", "--jobs", "2"
    )
    assert done.returncode == 0
    assert [record["path"].partition("#")[2] for record in records] == urls
    assert [d["findings"] for d in report(tmp_path / "audit.db")["domains"]] == [
        {"header-wrong": 250}
    ] * 2


def test_an_arc_archive_is_read(tmp_path):
    version = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n\n"
    response = (
        f"HTTP/1.0 200 OK\r\nContent-Type: {LYING.content_type}\r\n\r\n".encode() + LYING.body
    )
    arc = b"filedesc://a.arc 0.0.0.0 20080101000000 text/plain %d\n%b" % (len(version) - 1, version)
    arc += b"http://a.example/ 127.0.0.1 20080101000000 text/html %d\n%b\n" % (
        len(response),
        response,
    )
    done, records = probe(write(tmp_path, {"a.arc": arc}))
    assert (done.returncode, [record["findings"] for record in records]) == (0, [["header-wrong"]])


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("share", [0.69, 0.75, 0.85, 0.95])
def test_an_archive_that_is_cut_off_is_reported_after_its_whole_records(tmp_path, packed, share):
    archive = warc([f"http://a.example/{n}" for n in range(3)], packed)
    done, records = probe(
        write(tmp_path, {"a.warc": archive[: int(len(archive) * share)], "z.txt": b"z"})
    )
    assert (done.returncode, "cut off" in done.stderr) == (3, True)
    cut = ["lost"] * (share > 0.9)  # only then is some of its body left
    assert [record["status"] for record in records] == ["clean", "clean", *cut, "clean"]


def test_no_path_in_an_archive_leaves_the_output_folder(tmp_path):
    urls = [
        "http://../../../x",
        "http://a/%2e%2e/%2e%2e/%2e%2e/x",
        "http:///etc/x",
        "http://a/..\\..\\x",
        "http://a/" + "y" * 999,
        "http://a/b",
        "http://a/b",
        "http://a/b/c",
    ]
    done = command(
        "probe", write(tmp_path / "in", {"a.warc": warc(urls)}), "--out", tmp_path / "deep/down/out"
    )
    written = [path for path in tmp_path.rglob("*") if path.is_file() and path.parent.name != "in"]
    assert (done.returncode, len(written)) == (0, len(urls))
    assert all(path.is_relative_to(tmp_path / "deep/down/out") for path in written)


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("br", brotli.compress),
        ("zstd", zstd.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data)[2:-4]),
        ("gzip, br", lambda data: brotli.compress(gzip.compress(data))),
        ("X-Gzip,identity, gzip", lambda data: gzip.compress(gzip.compress(data)) + b"<!-- -->"),
        *((stale, bytes) for stale in ("gzip", "br", "deflate", "UTF-8")),
    ],
)
def test_a_records_body_is_unpacked(coding, pack):
    _, records = probe("-", stdin=warc(["http://a.example/"], coding=coding, body=pack(LYING.body)))
    assert [(r["encoding"], r["status"]) for r in records] == [("windows-1251", "clean")]


@pytest.mark.parametrize("coding", ["compress", "br", "gzip, sdch"])
def test_a_body_that_cannot_be_unpacked_is_reported_and_not_called_binary(coding):
    body = b"\x1f\x9d\x90" + random.Random(1).randbytes(300)
    done, records = probe("-", stdin=warc(["http://a.example/"], coding=coding, body=body))
    assert (done.returncode, records) == (3, [])
    assert coding.split()[-1] in done.stderr


def record(number=0, body=LYING.body, http=(), fields=(), kind="response"):
    lines = ["HTTP/1.1 200 OK", f"Content-Type: {LYING.content_type}", *http, "", ""]
    block = "\r\n".join(lines).encode() * (kind == "response") + body
    head = [
        "WARC/1.1",
        f"WARC-Type: {kind}",
        f"WARC-Target-URI: http://a.example/{number}",
        f"WARC-Record-ID: <urn:uuid:{number}>",
        "WARC-Date: 2026-05-01T10:00:00Z",
        f"Content-Type: {'application/http' if kind == 'response' else 'text/plain'}",
        f"Content-Length: {len(block)}",
        *fields,
    ]
    return "\r\n".join([*head, "", ""]).encode() + block + b"\r\n\r\n"


RECORDS = [record(number) for number in range(300)]
CHUNK = b"%x\r\n%b\r\n" % (len(LYING.body), LYING.body)


@pytest.mark.parametrize(
    ("data", "is_cut"),
    [
        (record(fields=["WARC-Truncated: length"]), True),
        (record(fields=["WARC-Truncated: time"], body=b""), True),
        (record(http=["Content-Length: 99999"]), True),
        (record(http=["Content-Length: 500"], body=b""), True),
        (record(http=["Content-Range: bytes 0-39/900"]), True),
        (record(http=[f"Content-Length: {len(LYING.body)}"]), False),
        (record(http=["Content-Length: 99999", "Content-Encoding: gzip"]), False),
        (record(http=["Content-Encoding: gzip"], body=gzip.compress(LYING.body)[:-30]), True),
        (record(http=["Transfer-Encoding: chunked"], body=CHUNK), True),
        (record(http=["Transfer-Encoding: chunked"], body=CHUNK + b"0\r\n\r\n"), False),
        (record(http=["Transfer-Encoding: chunked"]), False),
    ],
    ids=range(11),
)
def test_a_truncated_record_is_lost(data, is_cut):
    done, [line] = probe("-", stdin=data)
    assert ("truncated" in line["findings"], line["status"] == "lost") == (is_cut, is_cut)
    assert done.returncode == is_cut


def test_a_response_that_is_cut_off_is_lost_in_a_crawl_and_in_a_probe():
    with socket.create_server(("127.0.0.1", 0)) as server:

        def answer_twice():
            for _ in range(2):
                with server.accept()[0] as connection:
                    connection.recv(65536)
                    connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n<p>Half")

        class CutSite:
            pages = ["/"]

            def url(self, path):
                return f"http://127.0.0.1:{server.getsockname()[1]}{path}"

        Thread(target=answer_twice, daemon=True).start()
        records, _ = fetch(CutSite(), provenance_of, {"DOWNLOAD_FAIL_ON_DATALOSS": False})
        for found in (records["/"].to_dict(), probe(CutSite().url("/"))[1][0]):
            assert (found["status"], found["findings"][-1]) == ("lost", "truncated")


def skippable(magic, data):
    return magic.to_bytes(4, "little") + len(data).to_bytes(4, "little") + data


@pytest.mark.parametrize("form", ["warc", "warc.gz", "warc.gz.open", "zst", "dict", "packed-dict"])
def test_each_line_leads_back_to_its_record(tmp_path, form):
    name, start, pack, unpack = f"a.{form}", b"", bytes, bytes
    if "gz" in form:
        pack, unpack = gzip.compress, gzip.decompress
    elif form != "warc":
        name, dictionary = "a.warc.zst", None if form == "zst" else zstd.train_dict(RECORDS, 2000)
        if dictionary:
            content = dictionary.dict_content
            start = skippable(0x184D2A5D, content if form == "dict" else zstd.compress(content))

        def pack(data):
            frames = (zstd.compress(part, zstd_dict=dictionary) for part in (data[:99], data[99:]))
            return b"".join(frames) + skippable(0x184D2A50, b"an extension")

        def unpack(data):
            return zstd.decompress(data, dictionary)

    archive = start + b"".join(map(pack, RECORDS))
    done, lines = probe(write(tmp_path, {name: archive}))
    assert (done.returncode, len(lines)) == (0, len(RECORDS))
    for number in (0, 1, 299):
        line = lines[number]
        assert unpack(archive[line["offset"] :]).startswith(RECORDS[number])
        assert (line["url"], line["record_id"], line["date"], line["encoding"]) == (
            f"http://a.example/{number}",
            f"<urn:uuid:{number}>",
            "2026-05-01T10:00:00Z",
            "windows-1251",
        )


def test_a_wacz_file_and_a_wet_file_are_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.wacz", "w") as package:
        package.writestr("datapackage.json", "{}")
        package.writestr("archive/one.warc.gz", gzip.compress(RECORDS[0]))
        package.writestr("archive/two.warc", RECORDS[1] + RECORDS[2])
    text = record(kind="conversion", body="CafÃ© crÃ¨me".encode())
    done, lines = probe(write(tmp_path, {"b.warc.wet.gz": gzip.compress(text), "c.wacz": b"no"}))
    assert [(x["path"].removeprefix(f"{tmp_path}/"), x["offset"], x["status"]) for x in lines] == [
        ("a.wacz/archive/one.warc.gz#http://a.example/0", 0, "clean"),
        ("a.wacz/archive/two.warc#http://a.example/1", 0, "clean"),
        ("a.wacz/archive/two.warc#http://a.example/2", len(RECORDS[1]), "clean"),
        ("b.warc.wet.gz#http://a.example/0", 0, "repaired"),
    ]
    assert (done.returncode, "c.wacz: not a WACZ file" in done.stderr) == (3, True)


def test_an_archive_that_is_still_being_written_may_end_early(tmp_path):
    done, lines = probe(write(tmp_path, {"a.warc.open": RECORDS[0] + RECORDS[1][:40]}))
    assert (done.returncode, len(lines), "still being written" in done.stderr) == (0, 1, True)


def test_an_empty_archive_is_reported(tmp_path):
    done, _ = probe(write(tmp_path, {"a.warc.gz": b""}))
    assert (done.returncode, "the archive is empty" in done.stderr) == (3, True)
