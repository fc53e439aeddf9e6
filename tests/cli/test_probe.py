import csv
import gzip
import io
import os
import random
import unicodedata
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import version
from pathlib import Path
from threading import Thread

import pytest

from crawler.demo_site.server import Page
from crawler.demo_site.texts import NOTICES, encode
from scrapy_charset import match_key
from scrapy_charset.decoding import decode
from scrapy_charset.sources.source import LARGEST_DOCUMENT
from tests.crawling import command
from tests.sources.probing import LYING, files_in, probe, warc, write


@pytest.mark.parametrize("seed", range(5))
def test_a_korean_roster_in_seven_states(tmp_path, seed):
    rng = random.Random(seed)
    names = [
        rng.choice("김이박최정강조윤장임")
        + "".join(rng.sample("민서지현우준영수진하은도윤성훈", 2))
        for _ in range(20)
    ]

    def roster(spell=str):
        return "member_id,name\r\n" + "".join(
            f"{n},{spell(name)}\r\n" for n, name in enumerate(names)
        )

    states = {
        "utf8": roster().encode(),
        "bom": roster().encode("utf-8-sig"),
        "cp949": roster().encode("cp949"),
        "double": decode(roster().encode(), "windows-1252").encode(),
        "lost": roster().encode("cp949").decode(errors="replace").encode(),
        "nfd": unicodedata.normalize("NFD", roster()).encode(),
        "invisible": roster(lambda name: f"{name[0]}\u200b{name[1:]}\u2060").encode(),
    }
    folder = write(tmp_path / "in", {f"{state}.csv": body for state, body in states.items()})
    done, records = probe(folder, "--out", tmp_path / "out")
    verdicts = {
        Path(r["path"]).stem: (r["encoding"], r["status"], r["nfc"], r["invisible"])
        for r in records
    }
    assert verdicts.pop("lost")[:2] == ("UTF-8", "lost")
    assert verdicts == {
        "utf8": ("UTF-8", "clean", True, {}),
        "bom": ("UTF-8", "clean", True, {}),
        "cp949": ("EUC-KR", "clean", True, {}),
        "double": ("UTF-8", "repaired", True, {}),
        "nfd": ("UTF-8", "clean", False, {}),
        "invisible": ("UTF-8", "clean", True, {"U+200B": 20, "U+2060": 20}),
    }
    assert (done.returncode, done.stderr) == (
        1,
        "140 rows: 20 values repaired, 20 lost.\n  name: 20 repaired, 20 lost\n"
        f"7 documents: 5 clean, 1 repaired, 1 lost. Obtain again: {folder / 'lost.csv'}\n",
    )
    for state in verdicts:
        rows = csv.DictReader(
            (tmp_path / "out" / f"{state}.csv").read_text("utf-8-sig").splitlines()
        )
        assert {int(row["member_id"]): match_key(row["name"]) for row in rows} == dict(
            enumerate(names)
        )
    assert (tmp_path / "out/nfd.csv").read_bytes() == states["nfd"]


def test_files_as_windows_and_spreadsheets_save_them(tmp_path):
    text = "Übersicht für März\r\n\r\nName;Straße;Betrag\r\n"
    text += 'Jürgen Müller;"Große Allee\n7";1.234,50 €\r\n'
    codecs = ["utf-16", "utf-16-le", "utf-16-be", "utf-8-sig", "cp1252", "mac_roman"]
    folder = write(tmp_path / "in", {f"{codec}.CSV": text.encode(codec) for codec in codecs})
    assert command("probe", folder, "--out", tmp_path / "out").returncode == 0
    assert [(tmp_path / "out" / f"{codec}.CSV").read_bytes() for codec in codecs] == [
        text.encode(codec if codec == "utf-8-sig" else "utf-8") for codec in codecs
    ]


def test_copies_keep_their_paths_and_declare_utf8(tmp_path):
    xml = '<?xml version="1.0" encoding="{}"?>\r\n<a>Новый рынок</a>'
    html = NOTICES["zh"].html(
        "{0}",
        extra='<meta charset="{0}">' * 10
        + "<p>x</p>" * 500
        + '<meta http-equiv="Content-Type" content="text/html; charset={0}">',
    )
    files = {
        "a/b/page.html": encode(html.format(".gb2312"), "GBK"),
        "feed.xml": xml.format("UTF-16").encode("utf-16"),
        "logo.png": b"\x89PNG\r\n\x1a\n",
    }
    command("probe", write(tmp_path / "in", files), "--out", tmp_path / "out")
    assert (tmp_path / "out/a/b/page.html").read_bytes() == html.format("utf-8").encode()
    assert (tmp_path / "out/feed.xml").read_bytes() == xml.format("utf-8").encode()
    assert not (tmp_path / "out/logo.png").exists()


@pytest.mark.parametrize("out", ["in", "in/sub", ".", "link"])
def test_an_output_folder_that_overlaps_the_input_is_refused(tmp_path, out):
    folder = write(tmp_path / "in", {"a.txt": LYING.body})
    (tmp_path / "link").symlink_to(folder)
    done = command("probe", folder, "--out", tmp_path / out)
    assert (done.returncode, "overlaps" in done.stderr) == (2, True)
    assert list(folder.iterdir()) == [folder / "a.txt"]


def test_a_copy_replaces_no_file_and_follows_no_link(tmp_path):
    folder = write(tmp_path / "in", {"a.txt": b"a", "b.txt": b"b", "sub/c.txt": b"c"})
    out, elsewhere = (
        write(tmp_path / "out", {"a.txt": b"mine"}),
        write(tmp_path / "elsewhere", {"x": b""}),
    )
    (out / "sub").symlink_to(elsewhere)
    done = command("probe", folder, "--out", out)
    assert (done.returncode, done.stderr.count("no copy was written")) == (3, 2)
    assert ((out / "a.txt").read_bytes(), (out / "b.txt").read_bytes()) == (b"mine", b"b")
    assert list(elsewhere.iterdir()) == [elsewhere / "x"]


def test_what_cannot_be_read_is_reported_and_the_rest_goes_on(tmp_path):
    folder = write(tmp_path, {"a\x1b[2J.txt": LYING.body, "=b.txt": b"b"})
    (folder / "dangling").symlink_to(tmp_path / "nowhere")
    os.mkfifo(folder / "pipe")
    with (folder / "huge").open("wb") as sparse:
        sparse.truncate(LARGEST_DOCUMENT + 1)
    done = command("probe", folder, tmp_path / "missing", "--explain")
    assert done.returncode == 3
    assert done.stdout.endswith(
        "2 documents: 2 clean, 0 repaired, 0 lost. 4 errors, reported above.\n"
    )
    assert "The bytes alone suggest windows-1251" in " ".join(done.stdout.split())
    assert "\x1b" not in done.stdout
    assert command("probe", tmp_path / "missing").returncode == 2


def test_csv_output_has_no_formulas(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"=a.txt": LYING.body}))
    [row] = csv.DictReader(io.StringIO(command("probe", "=a.txt", "--format", "csv").stdout))
    assert (row["path"], row["encoding"]) == ("'=a.txt", "windows-1251")


def test_standard_input_and_urls(serve):
    site = serve(
        {
            "/": LYING,
            "/packed": Page(gzip.compress(LYING.body), headers=(("Content-Encoding", "gzip"),)),
        }
    )
    done, records = probe(
        "-", site.url(), site.url("/packed"), site.url("/absent"), stdin=LYING.body
    )
    assert [(r["encoding"], r["findings"]) for r in records] == [
        ("windows-1251", [finding]) for finding in ("undeclared", "header-wrong", "undeclared")
    ]
    assert (done.returncode, "404" in done.stderr) == (3, True)


def test_gzip_that_is_no_archive_is_one_binary_document():
    _, records = probe("-", stdin=gzip.compress(b"<p>one two three four five</p>"))
    assert [record["status"] for record in records] == ["binary"]


def test_a_login_in_a_url_is_sent_and_never_printed():
    class Guarded(BaseHTTPRequestHandler):
        def do_GET(self):
            is_known = self.headers["Authorization"] == f"Basic {b64encode(b'ann:s@lt').decode()}"
            self.send_response(200 if is_known else 401)
            self.end_headers()
            self.wfile.write(LYING.body)

    with HTTPServer(("127.0.0.1", 0), Guarded) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        done, lines = probe(f"http://ann:s%40lt@{host}/", f"http://ann:wrong@{host}/")
        server.shutdown()
    assert (lines[0]["path"], lines[0]["encoding"]) == (f"http://{host}/", "windows-1251")
    assert "401" in done.stdout + done.stderr
    assert "ann:" not in done.stdout + done.stderr


def test_the_list_of_changes_cannot_be_the_store(tmp_path):
    write(tmp_path, {"a.csv": b"name\nx\n"})
    taken = ("--changes", tmp_path / "x.db", "--audit", f"{tmp_path}/./x.db")
    assert probe(tmp_path / "a.csv", *taken)[0].returncode == 2


def test_the_version_is_the_installed_one():
    assert command("--version").stdout == f"scrapy-charset {version('scrapy-charset')}\n"


def test_copies_and_changes_are_as_private_as_their_input(tmp_path):
    modes = {"a.csv": 0o600, "b.txt": 0o640, "c.csv": 0o644, "d.warc.gz": 0o600}
    files = dict.fromkeys(modes, "name\nCafÃ© crÃ¨me\n".encode())
    folder = write(tmp_path / "in", files | {"d.warc.gz": warc(["http://a.example/"])})
    for name, mode in modes.items():
        (folder / name).chmod(mode)
    probe(folder, "--out", tmp_path / "out", "--changes", tmp_path / "all")
    probe(folder / "c.csv", "--changes", tmp_path / "one")
    out = tmp_path / "out"
    assert {p.parts[0]: (out / p).stat().st_mode & 0o777 for p in files_in(out)} == modes
    assert [(tmp_path / name).stat().st_mode & 0o777 for name in ("all", "one")] == [0o600, 0o644]


def test_a_site_cannot_give_a_copy_the_name_of_a_windows_device(tmp_path):
    archive = warc(["http://aux.example/CON/com1.txt/console/a"])
    probe(write(tmp_path / "in", {"con/a.warc.gz": archive}), "--out", tmp_path / "out")
    [path] = files_in(tmp_path / "out")
    assert path.parts[:-1] == ("con", "a.warc.gz", "_aux.example", "_CON", "_com1.txt", "console")


def test_unsure_documents_are_named_and_a_hint_settles_them(tmp_path):
    path = write(tmp_path, {"a.txt": "XQZ-ğ".encode("cp1254")}) / "a.txt"
    done, [record] = probe(path, "--fail-on", "unsure")
    assert (done.returncode, "unsure" in record["findings"]) == (1, True)
    assert f"Unsure of 1 document: {path}." in done.stderr
    assert probe(path)[0].returncode == 0
    done, [record] = probe(path, "--fail-on", "unsure", "--hint", "windows-1254")
    assert (done.returncode, record["encoding"], "Unsure" in done.stderr) == (
        0,
        "windows-1254",
        False,
    )
    assert command("probe", path, "--hint", "klingon").returncode == 2


def test_a_column_that_no_table_has_is_an_error(tmp_path):
    files = {"a.csv": b'name,"town, state"\nx,y\n', "b.csv": b"title\nx\n"}
    folder = write(tmp_path / "in", files)
    assert probe(folder, "--columns", 'title,"town, state"')[0].returncode == 0
    done, _ = probe(folder, "--columns", "name,titel")
    assert (done.returncode, "'titel'" in done.stderr) == (3, True)
    done, _ = probe(folder / "b.csv", "--columns", "titel", "--out", tmp_path / "out")
    assert (done.returncode, "'title'" in done.stderr, files_in(tmp_path / "out")) == (2, True, {})
