import gzip
import os
import random
import resource
import signal
import socket
import subprocess
import sys
import zipfile
import zlib
from io import BytesIO
from pathlib import Path
from threading import Thread

import brotli
import pytest

from scrapy_charset import Options, provenance_of
from scrapy_charset.sources import judging
from scrapy_charset.sources.archives import records_in
from scrapy_charset.sources.batches import judge_on_all_cores
from scrapy_charset.sources.compression import Unpacker, zstd
from scrapy_charset.sources.judging import judge
from scrapy_charset.sources.results import Task
from scrapy_charset.sources.source import Body, Problem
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


@pytest.mark.parametrize("counted_line_ends", [0, 1, 2])
@pytest.mark.parametrize("more", [b"", b" 200 0a1b - 209 a.arc"], ids=["v1", "v2"])
def test_an_arc_archive_is_read_as_each_writer_makes_it(more, counted_line_ends):
    version = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length"
    length = len(version) + counted_line_ends
    arc = b"filedesc://a.arc 0.0.0.0 20080101000000 text/plain%b %d\n" % (more, length)
    arc += version + b"\n\n"
    head = f"HTTP/1.0 200 OK\r\nContent-Type: {LYING.content_type}\r\n\r\n".encode()
    offsets = []
    for path, block in ((b"a b", head + LYING.body), (b"http-0.9", "Crème\nbrûlée".encode())):
        offsets.append(len(arc))
        line = b"http://a.example/%b 127.0.0.1 20080102030405 text/html" % path
        arc += b"%b%b %d\n%b\n" % (line, more, len(block), block)
    done, lines = judged(arc)
    assert done == []
    assert [(*x.capture, x.provenance.encoding) for x in lines] == [
        ("http://a.example/a%20b", None, "2008-01-02T03:04:05Z", offsets[0], "windows-1251"),
        ("http://a.example/http-0.9", None, "2008-01-02T03:04:05Z", offsets[1], "UTF-8"),
    ]


def judged(archive):
    """The problems and the judgements, with no process to start."""
    bodies = records_in("a.warc", Path("a"), Unpacker(BytesIO(archive)))
    results = list(judge(bodies, Task(Options())))
    problems = [result for result in results if isinstance(result, Problem)]
    return problems, [result for result in results if result not in problems]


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


def record(number=0, body=LYING.body, http=(), fields=(), kind="response", status="200 OK"):
    lines = [f"HTTP/1.1 {status}", f"Content-Type: {LYING.content_type}", *http, "", ""]
    block = "\r\n".join(lines).encode() * (kind == "response") + body
    return framed(block, kind, number, fields)


def framed(block, kind, number=0, fields=(), identity=None):
    head = [
        "WARC/1.1",
        f"WARC-Type: {kind}",
        f"WARC-Target-URI: http://a.example/{number}",
        f"WARC-Record-ID: <urn:uuid:{identity or number}>",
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
        (record(http=["Content-Range: bytes 0-299/*"]), True),
        (record()[:-4] + b"more than its length says\r\n\r\n", True),
        (record(http=[f"Content-Length: {len(LYING.body)}"]), False),
        (record(http=["Content-Length: 99999", "Content-Encoding: gzip"]), False),
        (record(http=["Content-Encoding: gzip"], body=gzip.compress(LYING.body)[:-30]), True),
        (record(http=["Transfer-Encoding: chunked"], body=CHUNK), True),
        (record(http=["Transfer-Encoding: chunked"], body=CHUNK + b"0\r\n\r\n"), False),
        (record(http=["Transfer-Encoding: chunked"]), False),
    ],
    ids=range(13),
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


@pytest.mark.parametrize("coding", ["br", "deflate"])
@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{}", "clean"),
        ("می\N{ZERO WIDTH NON-JOINER}خواهم\N{IDEOGRAPHIC SPACE}".encode(), "clean"),
        (LYING.body * 2 + b"\x1a", "clean"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary"),
    ],
    ids=range(4),
)
def test_a_body_that_was_stored_unpacked_is_read_as_it_is(coding, body, status):
    problems, [found] = judged(record(body=body, http=[f"Content-Encoding: {coding}"]))
    assert (problems, found.provenance.status) == ([], status)


def segments(number):
    block = (
        "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\nSound, and then CafÃ© crÃ¨me".encode()
    )
    origin = f"WARC-Segment-Origin-ID: <urn:uuid:{number}>"
    total = f"WARC-Segment-Total-Length: {len(block)}"
    return [
        framed(block[:50], "response", number, ["WARC-Segment-Number: 1"]),
        framed(block[50:62], "continuation", number, [origin, "WARC-Segment-Number: 2"], "b"),
        framed(block[62:], "continuation", number, [origin, "WARC-Segment-Number: 3", total], "c"),
    ]


def test_segments_are_joined_and_a_record_that_lacks_one_is_lost():
    a, b, c, d = map(segments, range(4))
    problems, lines = judged(b"".join([a[0], b[0], a[1], b[2], a[2], c[0], c[1], d[2]]))
    assert {x.name[-1]: x.provenance.status for x in lines} == {
        "0": "repaired",
        "1": "lost",
        "2": "lost",
    }
    assert [(problem.name[-1], problem.is_remark) for problem in problems] == [("3", True)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("link", [[], ["WARC-Concurrent-To: <urn:uuid:0>"]])
def test_an_answer_to_head_is_passed_over_and_an_empty_answer_to_get_is_lost(order, link):
    def exchange(method):
        request = framed(method + b" /0 HTTP/1.1\r\n\r\n", "request", 0, link, "request")
        return b"".join([request, record(http=["Content-Length: 500"], body=b"")][::order])

    head, get = exchange(b"HEAD"), exchange(b"GET")
    _, [found] = judged(head + get + head)
    assert found.provenance.status == "lost"
    assert len(head) <= found.capture.offset < len(head + get)


def test_interim_responses_are_not_the_document():
    interim = "100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK"
    empty = record(http=["Content-Length: 9"], body=b"", status="204 No Content")
    [body] = records_in("a", Path("a"), Unpacker(BytesIO(record(status=interim) + empty)))
    assert (body.data, body.content_type) == (LYING.body, (LYING.content_type,))


@pytest.mark.parametrize("start", [b"", b"WARC/1.1\r\nWARC-Type: "])
def test_a_line_without_end_is_refused_before_it_is_read(start):
    archive = BytesIO(RECORDS[0] + start + bytes(8 << 20))
    body, problem = records_in("a.warc", Path("a"), Unpacker(archive))
    assert (body.data, body.is_truncated) == (LYING.body, False)
    assert ("limit of 1 MiB" if start else "no WARC or ARC record") in problem.reason
    assert archive.tell() < 3 << 20


def test_no_damage_to_an_archive_raises():
    chance, whole = random.Random(7), b"".join([*segments(0), RECORDS[1], RECORDS[2]])
    for _ in range(300):
        place = chance.randrange(len(whole) - 8)
        damaged = whole[:place] + chance.randbytes(chance.randrange(4)) + whole[place + 4 :]
        problems, lines = judged(damaged)
        assert problems or len(lines) >= 2
        assert not any("unexpected" in problem.reason for problem in problems)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA])
def test_a_corrupt_member_of_a_wacz_file_is_named_and_the_next_is_read(tmp_path, method):
    with zipfile.ZipFile(path := tmp_path / "a.wacz", "w", method) as package:
        package.writestr("archive/one.warc", RECORDS[0])
        package.writestr("archive/two.warc", RECORDS[1])
    path.write_bytes(path.read_bytes()[:56] + b"\xff" * 20 + path.read_bytes()[76:])
    done, lines = probe(path)
    assert (done.returncode, "archive/one.warc: " in done.stderr) == (3, True)
    assert [line["url"] for line in lines] == ["http://a.example/1"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_a_record_that_memory_cannot_hold_is_named_and_the_next_is_read(tmp_path):
    head = framed(b"", "resource").replace(b"Length: 0", b"Length: %d" % (250 << 20))[:-4]
    with (path := tmp_path / "a.warc").open("wb") as file:
        file.write(head)
        file.seek(250 << 20, os.SEEK_CUR)
        file.write(b"\r\n\r\n" + RECORDS[1])
    done = subprocess.run(
        [sys.executable, "-m", "scrapy_charset", "probe", path],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20)),
    )
    assert (done.returncode, "a.example/1" in done.stdout) == (3, True)
    assert "a.example/0: there is not enough memory" in done.stderr


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="the workers must be forked")
@pytest.mark.parametrize(
    ("fail", "reason"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "its process was killed"),
        (lambda: bytearray(1 << 60), "not enough memory"),
        (lambda: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_failure_on_one_document_costs_no_other(monkeypatch, fail, reason):
    resolve = judging.resolve
    monkeypatch.setattr(
        judging, "resolve", lambda data, *a, **k: fail() if data == b"70" else resolve(data)
    )
    bodies = [Body(str(number), Path("a"), b"%d" % number) for number in range(800)]
    results = list(judge_on_all_cores(bodies, Task(Options()), 2))
    assert [result.name for result in results] == [body.name for body in bodies]
    assert [(r.name, reason in r.reason) for r in results if isinstance(r, Problem)] == [
        ("70", True)
    ]


def test_the_workers_end_when_the_command_is_killed(tmp_path):
    write(tmp_path, {"a.warc": b"".join(RECORDS) * 4})
    arguments = [sys.executable, "-m", "scrapy_charset", "probe", tmp_path, "--jobs", "2"]
    with subprocess.Popen([*arguments, "--explain"], stdout=subprocess.PIPE) as process:
        process.stdout.read(1000)  # the rest fills the pipe, so the command cannot finish
        process.kill()
        process.communicate(timeout=10)  # a worker that lived on would hold the pipe open


def test_the_audit_counts_a_record_that_claims_to_be_text_and_is_binary(tmp_path):
    archive = RECORDS[0] + record(body=gzip.compress(LYING.body))
    probe("-", "--audit", tmp_path / "audit.db", stdin=archive)
    totals = report(tmp_path / "audit.db")["totals"]
    assert (totals["responses"], totals["binary"]) == (1, 1)
