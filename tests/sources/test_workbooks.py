import io
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

from scrapy_charset.sources.tables import sheet_xml
from tests.sources.mending import Mended
from tests.sources.probing import garbled, probe

STRINGS, SHEET = "xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"


def workbook(*rows, **options):
    with xlsxwriter.Workbook(file := io.BytesIO(), options) as book:
        sheet = book.add_worksheet("Shops")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def full_workbook(spell):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet, bold = book.add_worksheet("Shops"), book.add_format({"bold": True})
        sheet.write("A1", spell("Läden im März"), bold)
        sheet.write_row("A3", ["name", "note", "price"])
        sheet.write_row("A4", [spell("Café Müller"), "Schön & <ruhig>", 1.5])
        sheet.write_rich_string("A5", spell("Crème "), bold, spell("brûlée"), spell(" à l’été"))
        sheet.write_string("B5", spell("=Łódź_x0041_\r\n"))
        sheet.write_formula("C5", "=C4*2", bold, 3)
        sheet.write_comment("A4", "a note")
        sheet.insert_textbox("F9", "a shape")
        (chart := book.add_chart({"type": "bar"})).add_series({"values": "=Shops!$C$4:$C$5"})
        sheet.insert_chart("F1", chart)
        book.add_worksheet("Empty")
        other = book.add_worksheet("More")
        other.write_column("C2", ["town", spell("Köln"), "S?o Paulo, Bras?lia"])
    return file.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist() if "docProps" not in name}


def with_parts(data, change):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        for name, part in parts_of(data).items():
            package.writestr(name, change(name, part))
    return file.getvalue()


def values_in(data):
    return list(map(list, openpyxl.load_workbook(io.BytesIO(data)).active.values))


def test_only_the_repaired_strings_differ(tmp_path):
    mended = Mended(tmp_path, "a.xlsx", full_workbook(garbled))
    assert parts_of(mended.copy) == parts_of(full_workbook(str))
    keys = ("sheet", "row", "line", "column", "after", "status")
    assert [tuple(line[key] for key in keys) for line in mended.lines] == [
        ("Shops", 0, 1, "(title)", "Läden im März", "repaired"),
        ("Shops", 1, 4, "name", "Café Müller", "repaired"),
        ("Shops", 2, 5, "name", "Crème brûlée à l’été", "repaired"),
        ("Shops", 2, 5, "note", "=Łódź_x0041_\r\n", "repaired"),
        ("More", 1, 3, "town", "Köln", "repaired"),
        ("More", 2, 4, "town", "S?o Paulo, Bras?lia", "lost"),
    ]
    assert (mended.judgements[0].table.rows, mended.problems) == (4, [])


def test_a_sound_workbook_is_copied_byte_for_byte(tmp_path):
    data = workbook(["name"], ["Café"])
    assert Mended(tmp_path, "a.xlsx", data).copy == data


def with_prefix(name, part):
    if name not in (STRINGS, SHEET):
        return part
    return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", part).replace(b"xmlns=", b"xmlns:x=")


WRITERS = {
    "shared strings": workbook,
    "inline strings": lambda *rows: workbook(*rows, constant_memory=True),
    "a prefix": lambda *rows: with_parts(workbook(*rows), with_prefix),
    "no cell names": lambda *rows: with_parts(
        workbook(*rows), lambda name, part: re.sub(rb' r="\w+"', b"", part)
    ),
    "line breaks": lambda *rows: with_parts(
        workbook(*rows), lambda name, part: part.replace(b"><", b">\n  <")
    ),
}


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("writer", WRITERS)
def test_a_string_stays_in_an_id_or_a_name_and_is_repaired_elsewhere(
    tmp_path, monkeypatch, writer, jobs
):
    def rows(spell):
        word = garbled("Größe")
        return [
            ["sku", word, "n"],
            *([word, spell("Größe"), spell(f"Café {n}")] for n in range(60)),
        ]

    monkeypatch.setattr(sheet_xml, "BATCH", 2000)
    mended = Mended(tmp_path, "a.xlsx", WRITERS[writer](*rows(garbled)), jobs=jobs)
    assert values_in(mended.copy) == rows(str)
    assert [(line["row"], line["line"]) for line in mended.lines[::2]] == [
        (row, row + 1) for row in range(1, 61)
    ]
    assert ("column name" in mended.problems[0], mended.errors) == (True, [])


def test_formulas_and_the_names_in_a_defined_table_stay_and_are_named(tmp_path):
    word, name = garbled("Café crème"), garbled("Größe")
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["name", word, "x"])
        sheet.write_formula("A4", f'="{word}"', None, word)
        sheet.add_table("A6:A7", {"columns": [{"header": name}], "data": [["y"]]})
    mended = Mended(tmp_path, "a.xlsx", file.getvalue())
    assert parts_of(mended.copy)[SHEET] == parts_of(file.getvalue())[SHEET]
    assert values_in(mended.copy)[1::4] == [["Café crème"], [name]]
    assert ["column name" in mended.problems[0], "formulas" in mended.problems[1]] == [True] * 2


def test_runs_of_chinese_keep_their_formats():
    runs = ["新しい", "市場が", "開きました"]
    assert sheet_xml._shared_among(list(map(garbled, runs)), "".join(runs)) == runs


def test_columns_are_chosen_by_name_or_with_no_header_by_letter(tmp_path):
    data = workbook(["a", "b"], [garbled("Café"), garbled("Thé vert")])
    assert Mended(tmp_path, "a.xlsx", data, columns=("b",)).changes[0][1:4:2] == ("b", "Thé vert")
    by_letter = Mended(tmp_path, "a.xlsx", data, columns=("A",), has_header=False)
    assert [change[:2] for change in by_letter.changes] == [(2, "A")]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:200], "not a zip file"),
        (lambda data: b"\xd0\xcf\x11\xe0" + data[:99], "password"),
        (lambda data: with_parts(data, lambda n, p: p[:-120] if n == SHEET else p), "cut off"),
        (lambda data: with_parts(data, lambda n, p: p.replace(b"<v>1<", b"<v>9<")), ""),
        (lambda data: with_parts(data, lambda n, p: p.replace(b"</t>", b"</u>")), "mismatch"),
    ],
)
def test_a_damaged_workbook_is_a_named_error(tmp_path, spoil, cause):
    mended = Mended(tmp_path, "a.xlsx", spoil(workbook(["name"], [garbled("Café")])))
    [error] = mended.errors
    assert (error.startswith("not a workbook"), cause in error, mended.copy) == (True, True, None)


def test_a_workbook_can_come_from_standard_input():
    _, [record] = probe("-", stdin=workbook(["name"], [garbled("Café")]))
    assert record["repaired_values"] == 1
