import io
import zipfile

from tests.sources.mending import Mended
from tests.sources.probing import files_in, garbled, probe, write
from tests.sources.test_workbooks import values_in, workbook


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as package:
        package.comment = b"an export"
        for name, data in members.items():
            package.writestr(name, data)
    return file.getvalue()


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}


def tables(spell):
    return {
        "data/": b"",
        "data/shöps.csv": f"name\n{spell('Café crème')}\n".encode(),
        "../items.jsonl": f'{{"name": "{spell("Größe")}"}}\n'.encode(),
        "__MACOSX/data/._shöps.csv": b"\0\5\x16\7\0\2\0\0",
        "README.txt": "Grüße".encode("cp1252"),
    }


def test_each_table_is_judged_and_the_copy_is_a_zip_again(tmp_path):
    book = workbook(["name"], [garbled("Thé vert")])
    path = write(tmp_path / "in", {"a.ZIP": zipped(tables(garbled) | {"b.xlsx": book})}) / "a.ZIP"
    done, records = probe(path, "--out", tmp_path / "out")
    assert [(record["path"], record["status"]) for record in records] == [
        (f"{path}/{name}", "repaired") for name in ("data/shöps.csv", "../items.jsonl", "b.xlsx")
    ]
    assert (done.returncode, "README.txt" in done.stderr) == (0, True)
    [(name, data)] = files_in(tmp_path / "out").items()
    copy = members_of(data)
    assert values_in(copy.pop("b.xlsx")) == [["name"], ["Thé vert"]]
    assert (str(name), list(copy.items())) == ("a.ZIP", list(tables(str).items()))


def test_a_zip_of_sound_tables_is_copied_byte_for_byte(tmp_path):
    data = zipped(tables(str))
    assert Mended(tmp_path, "a.zip", data).copy == data


def test_a_name_in_a_legacy_encoding_keeps_its_bytes(tmp_path):
    name = "店舗.csv".encode("shift_jis")
    data = zipped({"abcd.csv": "name\nCafÃ© crÃ¨me\n"}).replace(b"abcd.csv", name)
    copy = Mended(tmp_path, "a.zip", data).copy
    assert (copy.count(name), *members_of(copy).values()) == (2, "name\nCafé crème\n".encode())


def test_a_damaged_member_is_named_and_the_others_are_judged(tmp_path):
    data = zipped({"a.csv": "name\nspoilt\n", "b.csv": "name\nCafÃ©\n"}, zipfile.ZIP_STORED)
    mended = Mended(tmp_path, "a.zip", data.replace(b"spoilt", b"SPOILT"))
    assert (len(mended.changes), mended.copy) == (1, None)
    assert [error[:7] for error in mended.errors] == ["Bad CRC", "no copy"]


def test_a_zip_without_tables_is_one_binary_document(tmp_path):
    mended = Mended(tmp_path, "a.zip", zipped({"a.png": b"\x89PNG"}))
    assert (mended.provenance.status, mended.errors) == ("binary", [])
