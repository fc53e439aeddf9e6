import bz2
import csv
import gzip
import io
import json
import lzma
import random

import pytest

from crawler.demo_site.texts import NOTICES
from scrapy_charset import Options, repair_text, resolve
from scrapy_charset.decoding import decode
from scrapy_charset.sources import compression
from scrapy_charset.sources.compression import zstd
from scrapy_charset.sources.tables import blocks, excerpts
from tests.crawling import command, interrupted
from tests.sources.mending import Mended
from tests.sources.probing import garbled, probe, write

HEADER = ["id", "name", "note", "url"]
LINK = garbled("http://a.example/café")


def rows_with(spell):
    return [
        HEADER,
        ["1", spell("Café Müller"), "Schön, ruhig", LINK],
        [garbled("é-2"), "Zoë", spell('Größe: 5"\nzweite Zeile; süß'), ""],
        ["3", "S?o Paulo, Bras?lia", "", ""],
    ]


CHANGES = [
    (1, "name", garbled("Café Müller"), "Café Müller", "repaired"),
    (2, "note", rows_with(garbled)[2][2], rows_with(str)[2][2], "repaired"),
    (3, "name", "S?o Paulo, Bras?lia", "S?o Paulo, Bras?lia", "lost"),
]


@pytest.fixture(params=[None, 24], ids=["one block", "tiny blocks"])
def any_block_size(request, monkeypatch):
    """After the first, which shows the table's layout."""
    if request.param:
        whole = blocks.TextBlocks.__iter__

        def in_pieces(self):
            text = "".join(whole(self))
            return (text[n : n + request.param] for n in range(0, len(text), request.param))

        monkeypatch.setattr(blocks.TextBlocks, "__iter__", in_pieces)


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_items(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


FORMS = {
    "plain.csv": as_csv,
    "lf.csv": lambda rows: as_csv(rows, lineterminator="\n").rstrip(),
    "cr.csv": lambda rows: as_csv(rows, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "semicolons.CSV": lambda rows: as_csv(rows, delimiter=";"),
    "sep.csv": lambda rows: "sep=;\r\n" + as_csv(rows, delimiter=";"),
    "spaces.csv": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "tabs.tsv": lambda rows: as_csv(rows, delimiter="\t"),
    "title.csv": lambda rows: as_csv([["Report", "May"][:1], [], ["Shops", "", "", ""], *rows]),
    "gaps.csv": lambda rows: as_csv([[], rows[0], [""] * 4, rows[1], ["  "], *rows[2:], []]),
    "ragged.csv": lambda rows: as_csv([rows[0], [*rows[1], "", ""], rows[2][:3], rows[3][:2]]),
    "escaped.jsonl": lambda rows: "".join(f"{json.dumps(item)}\n" for item in as_items(rows)),
    "raw.jl": lambda rows: "\r\n\r\n".join(
        json.dumps(i, ensure_ascii=False) for i in as_items(rows)
    ),
    "lines.json": lambda rows: "".join(f"{json.dumps(item)}\n" for item in as_items(rows)),
    "list.json": lambda rows: json.dumps(as_items(rows)),
    "pretty.json": lambda rows: json.dumps(as_items(rows), indent=2, ensure_ascii=False),
    "list.jsonl": lambda rows: json.dumps(as_items(rows), indent=1),
    "twice.json": lambda rows: f"{json.dumps(as_items(rows)[:1])}{json.dumps(as_items(rows)[1:])}",
}


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FORMS)
def test_only_repaired_values_differ_however_a_table_is_saved(
    tmp_path, name, codec, any_block_size
):
    mended = Mended(tmp_path, name, FORMS[name](rows_with(garbled)).encode(codec))
    assert (mended.changes, mended.problems) == (CHANGES, [])
    assert mended.copy == FORMS[name](rows_with(str)).encode(codec.replace("16", "8"))
    assert mended.provenance.status == "lost"


@pytest.mark.parametrize(
    ("ending", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd)]
)
def test_a_compressed_table_gives_a_compressed_copy(tmp_path, ending, module):
    data = as_csv(rows_with(garbled)).encode()
    packed = module.compress(data[:30]) + module.compress(data[30:])
    mended = Mended(tmp_path, f"a.csv.{ending}", packed)
    assert (mended.changes, module.decompress(mended.copy).decode()) == (
        CHANGES,
        as_csv(rows_with(str)),
    )
    assert "truncated" in Mended(tmp_path, f"b.csv.{ending}", packed[:-9]).provenance.findings


def test_nested_values_are_repaired_and_keys_and_numbers_stay(tmp_path, any_block_size):
    def text(spell):
        word, key = json.dumps(spell("Crème brûlée")), json.dumps(garbled("clé"))
        item = (
            f'{{{key}: 1.50, "n": 1e400, "a": {{"b": [[{word}], null]}}, "c":{word} ,"c": "\\/"}}'
        )
        return f'{{"title": {word}, "items": [\n{item},\n{item}\n], "count": 123456789}}'

    mended = Mended(tmp_path, "a.json", text(garbled))
    assert mended.copy.decode() == text(str)
    assert [change[:2] for change in mended.changes] == [
        (0, "title"),
        *((row, column) for row in (1, 2) for column in ("items.a.b", "items.c")),
    ]


@pytest.mark.parametrize(
    ("name", "start", "sound", "malformed"),
    [
        ("a.csv", "a,b\n", "1,{}\n", "1,CafÃ©,3\n"),
        ("a.csv", "a,b\n", "1,{}\n", '1,"CafÃ©\n'),
        ("a.csv", "a,b\n", '1,"{}"\n', '1,"CafÃ©\n'),
        ("a.jsonl", "\n", '{{"b": "{}"}}\n', '{"b": "CafÃ©\n'),
        ("a.jsonl", "\n", '{{"b": "{}"}}\n', '["CafÃ©", ' + "[" * 5000 + "\n"),
        ("a.json", "[\n", '{{"b": "{}"}},\n', '{"b": "CafÃ©" "c"},\n'),
    ],
    ids=range(6),
)
def test_a_malformed_row_is_named_and_copied_as_it_was(
    tmp_path, name, start, sound, malformed, any_block_size
):
    def text(spell):
        row = sound.format(spell("Müller"))
        return start + row + malformed + row * 2 + "]" * (name == "a.json")

    mended = Mended(tmp_path, name, text(garbled))
    assert mended.copy.decode() == text(str)
    assert [problem[:7] for problem in mended.problems] == ["line 3:"]
    assert [(line["row"], line["line"], line["status"]) for line in mended.lines] == [
        (row, row + 1, "lost" if row == 2 else "repaired") for row in range(1, 5)
    ]


def test_a_quote_in_a_tsv_file_may_be_just_a_character(tmp_path):
    text = 'a\tb\n"Yes" he said\t{}\n'
    mended = Mended(tmp_path, "a.tsv", text.format(garbled("Müller")))
    assert (mended.copy.decode(), mended.problems) == (text.format("Müller"), [])


def test_a_garbled_column_name_stays_and_a_first_row_of_data_is_repaired(tmp_path):
    text = garbled("Preço,Nome\nmédio,João\n")
    mended = Mended(tmp_path, "a.csv", text)
    assert mended.copy.decode() == garbled("Preço,Nome\n") + "médio,João\n"
    assert "--no-header" in mended.problems[0]
    assert Mended(tmp_path, "b.csv", text, has_header=False).copy.startswith("Preço".encode())
    assert Mended(tmp_path, "c.csv", garbled("7,João\n")).changes[0][:2] == (1, "2")


def test_the_same_damage_in_other_rows_is_evidence(tmp_path):
    names = ["Šiaulių gatvė", "Kęstučio aikštė", "Žemaičių sąjunga", "Panevėžio įmonė", "Mikutienė"]
    seen = [name.encode("cp1257").decode("cp1252") for name in names]
    assert repair_text(seen[-1]).status == "clean"
    assert (
        Mended(tmp_path, "a.csv", "\n".join(["name", *seen])).copy.decode().split("\n")[1:] == names
    )


def test_the_language_of_a_column_is_evidence(tmp_path):
    name = "Veèer"  # Alone, it is the Czech "Večer", misread.
    others = ["Sète", "Béziers", "Mèze", "Lodève", "Saint-Chély", "Alès", "Nîmes", "Uzès"]
    assert repair_text(name).status == "repaired"
    assert Mended(tmp_path, "a.csv", "\n".join(["town", *others, name])).changes == []


def test_json_in_a_cell_is_repaired_and_stays_json(tmp_path):
    def text(spell):
        return as_csv([["id", "data"], ["1", json.dumps({garbled("é"): spell("Café noir")})]])

    assert Mended(tmp_path, "a.csv", text(garbled)).copy.decode() == text(str)


def test_the_samples_in_an_exported_provenance_stay(tmp_path):
    item = {"origin": resolve(garbled("Café crème").encode()).provenance.to_dict()}
    assert Mended(tmp_path, "a.jsonl", json.dumps(item)).changes == []


def test_rows_that_were_added_in_another_encoding_are_listed(tmp_path):
    first, second = "name,town\nZoë,Köln\nRenée,Genève\n", "Jürgen Müller,Wien\n"
    mended = Mended(tmp_path, "a.csv", first.encode() + second.encode("cp1252"))
    assert mended.copy.decode() == first + second
    assert mended.changes == [(3, "name", "Jürgen Müller", "Jürgen Müller", "repaired")]
    assert mended.lines[0]["encoding"] == "windows-1252"


@pytest.mark.parametrize("codec", ["cp1251", "utf-16"])
def test_the_encoding_holds_across_blocks_even_if_the_first_is_ascii(tmp_path, monkeypatch, codec):
    monkeypatch.setattr(blocks, "BLOCK", 1000)
    text = "name\n" + "plain\n" * 400 + "".join(f"{s}\n" for s in NOTICES["ru"].title.split()) * 300
    mended = Mended(tmp_path, "a.csv", text.encode(codec))
    assert (mended.copy.decode(), mended.provenance.status) == (text, "clean")


def test_with_repair_off_damage_is_listed_as_lost_and_stays(tmp_path):
    text = as_csv(rows_with(garbled))
    mended = Mended(tmp_path, "a.csv", text, options=Options(repair=False))
    assert (mended.copy.decode(), {change[-1] for change in mended.changes}) == (text, {"lost"})


def test_the_limit_is_for_a_row_and_not_for_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 100)
    monkeypatch.setattr(compression, "BLOCK", 100)
    for module in (blocks, excerpts):
        monkeypatch.setattr(module, "LARGEST_DOCUMENT", 5000)
    for name in ("plain.csv", "escaped.jsonl", "list.json"):
        assert Mended(tmp_path, name, FORMS[name]([["a"], *[["b"]] * 9000])).problems == []
        [problem] = Mended(tmp_path, name, FORMS[name]([["a"], ["b" * 20_000]])).problems
        assert "a row is larger than the limit" in problem


@pytest.mark.parametrize("seed", range(40))
def test_any_text_with_no_damage_is_copied_letter_for_letter(tmp_path, seed, any_block_size):
    rng = random.Random(seed)
    pieces = [
        '"',
        ",",
        ";",
        "\t",
        "\n",
        "\r\n",
        "{",
        "}",
        "[",
        "]",
        ":",
        "\\",
        " ",
        "1",
        "café",
        '"a"',
    ]
    text = rng.choice("[{") + "".join(rng.choices(pieces, k=rng.randrange(200)))
    for name in ("a.csv", "a.tsv", "a.json", "a.jsonl"):
        assert Mended(tmp_path, name, text).copy.decode() == text


def test_files_that_are_no_tables_after_all(tmp_path):
    assert "not a Parquet file" in Mended(tmp_path, "a.parquet", b"PAR1 cut").problems[0]
    assert Mended(tmp_path, "a.csv", b"PK\x03\x04 a workbook").provenance.status == "binary"
    assert Mended(tmp_path, "a.json", "<p>CafÃ© crÃ¨me</p>").copy.decode() == "<p>Café crème</p>"
    assert Mended(tmp_path, "one.csv", "name\nMÃ¼ller, JÃ¼rgen\n").provenance.status == "lost"
    assert "no table" in Mended(tmp_path, "a.txt", "CafÃ© crÃ¨me").problems[0]
    assert Mended(tmp_path, "empty.csv", b"").copy == b""


@pytest.mark.parametrize(
    ("module", "arguments"), [("pyarrow", []), ("distributed", ["--scheduler", "x"])]
)
def test_without_an_extra_the_command_says_what_to_install(
    tmp_path, monkeypatch, module, arguments
):
    write(tmp_path, {f"{module}.py": b"raise ImportError", "a.parquet": b""})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    done = command("probe", tmp_path / "a.parquet", *arguments)
    assert (done.returncode > 1, "pip install" in done.stderr) == (True, True)


def test_the_command_lists_changes_counts_them_by_column_and_writes_for_excel(tmp_path):
    folder = write(tmp_path / "in", {"a.csv": as_csv(rows_with(garbled)).encode()})
    arguments = (folder, "--out", tmp_path / "out", "--bom", "--changes", folder / "changes.jsonl")
    done, [line] = probe(*arguments, "--audit", folder / "audit.db")
    assert (done.returncode, line["rows"], line["repaired_values"], line["lost_values"]) == (
        1,
        3,
        2,
        1,
    )
    assert "  name: 1 repaired, 1 lost\n  note: 1 repaired, 0 lost\n" in done.stderr
    assert [path.read_bytes() for path in (tmp_path / "out").iterdir()] == [
        as_csv(rows_with(str)).encode("utf-8-sig")
    ]
    changes = (folder / "changes.jsonl").read_text()
    assert [json.loads(line)["path"] for line in changes.splitlines()] == [
        str(folder / "a.csv")
    ] * 3
    assert (probe(*arguments)[0].returncode, (folder / "changes.jsonl").read_text()) == (2, changes)


def test_a_table_on_standard_input_is_judged_by_value():
    assert probe("-", stdin=FORMS["escaped.jsonl"](rows_with(garbled)).encode())[1][0]["rows"] == 3


@pytest.mark.parametrize("files", [1, 4])
def test_ctrl_c_or_a_full_disk_leaves_no_part_of_a_copy(tmp_path, files):
    text = "name\n" + "".join(garbled(f"Größe {n}\n") for n in range(400_000))
    folder = write(tmp_path / "in", {f"{n}.csv": text.encode() for n in range(files)})
    out, changes = tmp_path / "out", tmp_path / "changes.jsonl"
    status, errors = interrupted(
        *("probe", folder, "--out", out, "--changes", changes, "--jobs", 2),
        when=lambda: list(out.glob("*/*")),
    )
    assert (status, f"{changes} was not written" in errors) == (130, True)
    assert (sorted(tmp_path.iterdir()), list(out.iterdir())) == ([folder, out], [])
    (folder / "0.csv").write_text(text[:20_000], "utf-8")
    done = command("probe", folder / "0.csv", "--out", out, largest_file=10_000)
    assert (done.returncode, list(out.iterdir())) == (3, [])


def test_bytes_that_are_lost_from_an_id_or_a_key_make_the_table_lost(tmp_path):
    sound = "".join(f"{n},Café crème à Genève\n" for n in range(9)).encode()
    table = Mended(tmp_path, "a.csv", b"id,name\n" + sound + b"caf\xc3,x\n")
    assert table.changes == [(10, "id", "cafÃ", "caf\ufffd", "lost")]
    keyed = '{"a": "Café crème à Genève"}\n'.encode() * 9 + b'{"caf\xc3": 1}\n'
    assert Mended(tmp_path, "a.jsonl", keyed).provenance.status == "lost"


@pytest.mark.parametrize("name", ["plain.csv", "escaped.jsonl", "pretty.json"])
def test_a_sound_utf8_table_is_copied_byte_for_byte(tmp_path, monkeypatch, name):
    data = FORMS[name](rows_with(str)[:3]).encode("utf-8-sig")
    assert Mended(tmp_path, name, data).copy == data
    packed = gzip.compress(data, 1, mtime=7)
    assert Mended(tmp_path, f"{name}.gz", packed).copy == packed
    # As `cat` joins files. Each block then starts with a mark.
    monkeypatch.setattr(blocks, "BLOCK", len(data) + 2)
    monkeypatch.setattr(compression, "BLOCK", len(data) + 2)
    assert Mended(tmp_path, name, data * 3).copy == data * 3


def test_asking_for_a_mark_does_not_give_two(tmp_path):
    data = "a,b\n1,é\n".encode("utf-8-sig")
    assert Mended(tmp_path, "a.csv", data, with_bom=True).copy == data


@pytest.mark.parametrize(
    "text",
    [
        '"id","title","note"\n1,"{0} 24\\" x, y",\\N\n2,"\\"{0}\\", z","{0}"\n3,"C:\\\\","{0}"\n',
        '"id","title","size"\n1,"3/4\\", {0}","{0}"\n2,"a\\\nb {0}",\\N\n',
        "id\ttitle\tsize\n1\ta\\\tb {0}\tx\n2\t{0}\t\\N\n",
        'id,path,name\n1,"C:\\","{0}"\n2,"a\\""b",{0}\n3,C:\\,{0}\n',
    ],
    ids=["MySQL", "MySQL with a comma after a quote", "MySQL with tabs", "no escapes"],
)
def test_a_backslash_escapes_only_where_that_fits_the_table(tmp_path, text, any_block_size):
    given = text.format(garbled("Café crème"))
    mended = Mended(tmp_path, "a.csv", given)
    assert (mended.copy.decode(), mended.problems) == (text.format("Café crème"), [])
    assert resolve(given.encode(), "text/csv").text == text.format("Café crème")


@pytest.mark.parametrize("codec", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "id,name\n1,{0}\n2,{0}\n" + "\0" * 500),
        ("a.csv", "id,name\n1,{0}\n2,{0}" + "\0" * 9),
        ("a.csv", 'id,name,n\n1,{0}\0\0\0\0\0,7\0\n2,"{0}"\0\0\0,8\0\0\n'),
        ("a.csv", "id,name\r\n1,{0}\r\n" + "\0" * 4096 + "2,{0}\r\n"),
        ("a.jsonl", '{{"name": "{0}"}}\n' * 2 + "\0" * 70),
    ],
    ids=range(5),
)
def test_nuls_that_pad_a_table_stay_and_hide_nothing(tmp_path, name, text, codec):
    given = garbled("Café crème") if codec == "utf-8" else "Café crème"
    mended = Mended(tmp_path, name, text.format(given).encode(codec))
    assert (mended.copy.decode(), mended.problems) == (text.format("Café crème"), [])
    assert mended.judgements[0].table.rows == 2


def test_a_table_that_is_not_text_is_never_passed_as_sound(tmp_path):
    noise = Mended(tmp_path, "a.csv", random.Random(1).randbytes(3000))
    assert (noise.provenance.status, noise.copy) == ("lost", None)
    assert "unreadable" in noise.provenance.to_dict()["findings"]
    assert noise.provenance.explain()
    assert "binary format" in Mended(tmp_path, "b.csv", b"%PDF-1.4").errors[0]
    assert Mended(tmp_path, "._a.csv", b"\0\5\x16\7\0\2\0\0" * 9).errors == []


@pytest.mark.parametrize("codec", ["cp1251", "shift_jis", "utf-8"])
@pytest.mark.parametrize("added", [70, 400])
def test_only_the_rows_after_a_change_of_encoding_are_listed(tmp_path, monkeypatch, codec, added):
    monkeypatch.setattr(blocks, "BLOCK", 60_000)
    title = NOTICES["ja" if codec == "shift_jis" else "ru"].title
    first = "id,name\n" + "".join(f"{n},Café du marché à Genève\n" for n in range(2500))
    second = "".join(f"{n},{title}\n" for n in range(added))
    data = first.encode("cp1252") + second.encode(codec)
    mended = Mended(tmp_path, "a.csv", data)
    assert (mended.copy.decode(), mended.provenance.status) == (first + second, "repaired")
    before = decode(title.encode(codec), "windows-1252")
    assert mended.changes == [(2501 + n, "name", before, title, "repaired") for n in range(added)]


@pytest.mark.parametrize("name", ["plain.csv", "tabs.tsv", "raw.jl"])
def test_before_is_text_that_stands_in_the_file(tmp_path, name):
    rows = [["a", "b"], *[["Café crème", "à Genève"]] * 9, ["Jürgen, Müller\nKöln", "Genève d’été"]]
    data = FORMS[name](rows).encode().replace("ü".encode(), b"\xfc").replace("’".encode(), b"\x92")
    mended = Mended(tmp_path, name, data)
    assert [line["after"] for line in mended.lines] == rows[-1]
    for line in mended.lines:
        assert line["before"].split("\n")[0] in decode(data, line["encoding"])


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_a_block_of_utf16_ends_between_characters(tmp_path, monkeypatch, codec):
    monkeypatch.setattr(blocks, "BLOCK", 1001)
    monkeypatch.setattr(compression, "BLOCK", 1001)
    text = "name\n" + "上海の店😀" * 900 + "\n" + "上海の店😀\n" * 300
    mended = Mended(tmp_path, "a.csv", f"\ufeff{text}".encode(codec))
    assert (mended.copy.decode(), mended.provenance.status) == (text, "clean")


@pytest.mark.parametrize("rows", [2, 301])
@pytest.mark.parametrize("codecs", [("utf-8", "utf-16-le"), ("utf-16", "utf-8")])
def test_rows_that_were_added_in_or_to_utf16_are_restored(tmp_path, monkeypatch, codecs, rows):
    monkeypatch.setattr(blocks, "BLOCK", 3001)
    monkeypatch.setattr(compression, "BLOCK", 3001)
    added = "".join(f"{n},Churrería Muñoz,Málaga\r\n" for n in range(rows))
    first = "id,name,city\r\n" + added
    mended = Mended(tmp_path, "a.csv", first.encode(codecs[0]) + added.encode(codecs[1]))
    assert (mended.copy.decode(), mended.provenance.status) == (first + added, "repaired")


@pytest.mark.parametrize("name", ["spaces.csv", "raw.jl", "pretty.json"])
def test_a_garbled_byte_order_mark_is_removed(tmp_path, name):
    mended = Mended(tmp_path, name, garbled("\ufeff") + FORMS[name](rows_with(garbled)))
    assert (mended.copy.decode(), mended.changes) == (FORMS[name](rows_with(str)), CHANGES)


def frames(spell):
    """As pandas' to_json() writes one frame in each orientation."""
    sku, name, word, label = garbled("é-1"), garbled("Größe"), spell("Café crème"), garbled("Köln")
    row = {"sku": sku, name: word}
    fields = [{"name": "index"}, {"name": "sku"}, {"name": name, "constraints": {"enum": [word]}}]
    return {
        "columns": {"sku": {"0": sku, "1": sku}, name: {"0": word, "1": word}},
        "columns with labels": {"sku": {label: sku, "b": sku}, name: {label: word, "b": word}},
        "index": {"0": row, "1": row},
        "index with labels": {label: row, "b": row},
        "split": {
            "columns": ["n", "sku", name],
            "index": [label, "b"],
            "data": [[[1, 2], sku, word]] * 2,
        },
        "table": {
            "schema": {"fields": fields, "primaryKey": ["index"]},
            "data": [{"index": label} | row] * 2,
        },
    }


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("layout", frames(str))
def test_the_ids_and_names_of_a_data_frame_stay(tmp_path, layout, indent, any_block_size):
    given, meant = (json.dumps(frames(spell)[layout], indent=indent) for spell in (garbled, str))
    mended = Mended(tmp_path, "a.json", given)
    assert (mended.copy.decode(), resolve(given.encode(), "application/json").text) == (meant,) * 2
    assert [c[:2] for c in mended.changes if c[0]] == [(n, garbled("Größe")) for n in (1, 2)]


def frame_json(orient, index, **columns):
    by_column = {name: dict(zip(index, cells, strict=True)) for name, cells in columns.items()}
    by_row = {label: {name: by_column[name][label] for name in columns} for label in index}
    return json.dumps(by_column if orient == "columns" else by_row, separators=(",", ":"))


@pytest.mark.parametrize("orient", ["columns", "index"])
@pytest.mark.parametrize(
    ("index", "name", "others"),
    [
        ("ab", "name", {}),
        (["alice", "bob"], "name", {}),
        (["r1", "r2"], "dish", {"cook": "xy", "place": "xy"}),
        (["alice", "bob"], "dish", {"age": [30, None], "place": "xy"}),
    ],
)
def test_a_frame_with_strings_for_an_index_has_rows(tmp_path, orient, index, name, others):
    given = frame_json(orient, index, **{name: [garbled("Café"), garbled("Peña")]}, **others)
    changes = Mended(tmp_path, "a.json", given).changes
    assert [change[:2] for change in changes] == [(1, name), (2, name)]


@pytest.mark.parametrize("orient", ["columns", "index"])
@pytest.mark.parametrize(("rows", "padding"), [(20, 0), (100, 0), (700, 0), (300, 1000)])
def test_the_values_under_a_string_index_are_evidence_for_each_other(
    tmp_path, orient, rows, padding
):
    names = ["Šarūnas Žukauskas", "Gražina Petrauskaitė", "Kęstutis Čiurlionis", "Mikutienė"]
    names *= rows // 4
    index, notes = [f"row{n}" for n in range(rows)], ["x" * padding] * rows
    misread = [name.encode("cp1257").decode("cp1252") for name in names]
    given, meant = (frame_json(orient, index, note=notes, who=who) for who in (misread, names))
    mended = Mended(tmp_path, "a.json", given)
    assert mended.copy.decode() == meant
    assert [change[:2] for change in mended.changes] == [(n + 1, "who") for n in range(rows)]


def test_one_record_under_a_key_is_no_frame(tmp_path):
    given = json.dumps({"link": {"caption": garbled("Café"), "h1": "a"}})
    assert [c[:2] for c in Mended(tmp_path, "a.json", given).changes] == [(0, "link.caption")]


@pytest.mark.parametrize("name", ["plain.csv", "escaped.jsonl", "list.json"])
def test_only_the_chosen_columns_are_judged(tmp_path, name):
    mended = Mended(tmp_path, name, FORMS[name](rows_with(garbled)), columns=("Note",))
    assert (mended.changes, mended.provenance.status) == ([CHANGES[1]], "repaired")


def test_a_chosen_column_of_json_includes_what_is_nested_in_it(tmp_path):
    word = garbled("Café crème")
    text = json.dumps({"items": [{"name": word, "offer": {"name": word, "by": [word]}}]})
    for chosen, columns in {
        "name": ["items.name"],
        "items.name": ["items.name"],
        "offer": ["items.offer.name", "items.offer.by"],
    }.items():
        changes = Mended(tmp_path, "a.json", text, columns=(chosen,)).changes
        assert [change[1] for change in changes] == columns


@pytest.mark.parametrize("name", ["gaps.csv", "raw.jl", "pretty.json"])
def test_the_result_does_not_depend_on_the_number_of_jobs(tmp_path, monkeypatch, name):
    monkeypatch.setattr(blocks, "BLOCK", 3000)
    monkeypatch.setattr(compression, "BLOCK", 1000)
    text = FORMS[name]([HEADER, *rows_with(garbled)[1:] * 100])
    one, two = (Mended(tmp_path, name, text, jobs=jobs) for jobs in (1, 2))
    assert (one.copy, one.lines, one.provenance) == (two.copy, two.lines, two.provenance)
    assert [line["row"] for line in two.lines] == list(range(1, 301))


def test_quotes_that_swallow_each_other_take_linear_time(tmp_path):
    """Time that grew with the square of this length would be minutes."""
    text = "a,b\n" + 'a","\n' * 60_000
    assert Mended(tmp_path, "a.csv", text, lists_changes=False).copy.decode() == text
