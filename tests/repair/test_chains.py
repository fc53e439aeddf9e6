"""Damage of several steps, as real tables have it."""

import random

import pytest

from scrapy_charset import repair_column, repair_text, resolve
from scrapy_charset.repair import group


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        ("PenÌ©lope", "Penélope"),
        ("Ren\u0329e and Fran\u0324ois", "Renée and François"),
        ("won‰Ûªt", "won’t"),
        ("Bj√É¬∂rk Gu√É¬∞mundsd√É¬≥ttir", "Björk Guðmundsdóttir"),
        ("Caf√É¬©", "Café"),
        (
            "(2,'Bäckerei Süß','Köln'),(3,'MuÃ±oz PeÃ±a')",
            "(2,'Bäckerei Süß','Köln'),(3,'Muñoz Peña')",
        ),
        ("only å£9", "only £9"),
        ("Sí£o Paulo", "São Paulo"),
        ("Itäó»s here", "It’s here"),
        ("Itâ€TMs true", "It’s true"),
        ("Le musA©e a A©tA© fermA©", "Le musée a été fermé"),
        ("The town痴 bakery won稚 open", "The town’s bakery won’t open"),
        ("Snabbnudlar R鐩瞜smak", "Snabbnudlar Räksmak"),
        ("ÿþG\0r\0ü\0ß\0e\0 \0a\0u\0s\0", "Grüße aus"),
        (b"Your order has shipped".decode("utf-16-le"), "Your order has shipped"),
        ("H\0e\0l\0l\0o\0 \0t\0h\0e\0r\0e\0", "Hello there"),
        ("Êáêïäéïßêçóç êáé öïñïëoãßá óôçí êïñõöÞ", "Κακοδιοίκηση και φορολoγία στην κορυφή"),
    ],
)
def test_the_chain_is_undone(seen, meant):
    fixed = repair_text(seen)
    assert (fixed.text, fixed.status) == (meant, "repaired")


@pytest.mark.parametrize(
    "seen",
    [
        "Apï¿",
        "BrasÌ_lia",
        "M鐭 G鑴 Chua Cay Noodles",
        "1994?/?法国?/?剧情",
        b"Thank you, and come back".decode("utf-16-le"),
    ],
)
def test_plain_damage_that_cannot_be_restored_is_left_and_called_lost(seen):
    fixed = repair_text(seen)
    assert (fixed.text, fixed.status) == (seen, "lost")


@pytest.mark.parametrize(
    "text",
    [
        "邱靖璋",
        "privàt Orgànisàtion",
        "Meia de LÃ\xa0PURA",
        "Disco Rí_gido",
        "19??-??-??",
        "â bag o'r",
        "\ue608",
        "Photostoсks",
        "NASA® and VISA™",
        "aquí_está",
        "卄乇ㄥㄥㄖ",
    ],
)
def test_sound_text_that_a_chain_could_have_made_stays(text):
    fixed = repair_text(text)
    assert (fixed.text, fixed.status) == (text, "clean")


def test_a_legacy_file_that_holds_mojibake_is_read_as_it_repairs_best():
    text = "name\nPenélope Cruz\nRenée Zellweger\nJosé Ferrer\nBeyoncé\n"
    assert resolve(text.encode().decode("cp1252").encode("mac_roman"), "text/csv").text == text


def test_such_a_file_is_found_though_excel_has_lost_some_of_its_bytes():
    names = (
        "Demián Bichir\nRodríguez Sánchez\nHans-Jürgen Müller\nDalí\nHéctor Peña\nMaría García\n"
    )
    body = names.encode().decode("cp1252").encode("mac_roman", "replace").replace(b"?", b"_")
    found = resolve(body)
    assert {"Demián Bichir", "Héctor Peña"} <= set(found.text.split("\n"))
    assert found.provenance.status == "lost"


def test_a_letter_that_mac_roman_could_not_save_is_not_guessed():
    assert repair_text("DÃ?sseldorf StraÃŸe").text == "D\ufffdsseldorf Straße"


def test_a_mark_that_ends_a_name_is_a_loss_only_in_a_column_with_other_losses():
    names = ["STOJKOVI?", "Can We Go Up?", "OK?"]
    losses = ["S\ufffdNCHEZ", "K\ufffdPKE", "SIM\ufffdO"]
    assert repair_column(names).statuses == ["clean"] * 3
    assert repair_column(names + losses).statuses[:3] == ["lost", "clean", "clean"]


def test_fields_that_are_mended_make_up_for_those_searched_in_vain(monkeypatch):
    monkeypatch.setattr(group, "MOST_IN_VAIN", 100)
    text = "".join(f"ъыьэщжюя {n}\nCafÃ© number {n}\n" for n in range(50))
    assert repair_text(text).text == text.replace("Ã©", "é")


def test_a_long_worn_text_is_mended_to_its_end(monkeypatch):
    monkeypatch.setattr(group, "MOST_IN_VAIN_IF_LOST", 100)
    monkeypatch.setattr("scrapy_charset.repair.text.CHARACTERS_AT_ONCE", 500)
    text = "".join(f"CafÃ© number {n}, Caf\ufffd\n" for n in range(200))
    assert repair_text(text).text == text.replace("Ã©", "é")


def test_past_the_limit_of_work_odd_text_is_lost_and_unchanged(monkeypatch):
    rng = random.Random(0)
    text = "\n".join("".join(rng.choices("ъыьэщжюя", k=9)) for _ in range(50))
    assert repair_text(text).status == "clean"
    monkeypatch.setattr(group, "MOST_IN_VAIN", 100)
    fixed = repair_text(text)
    assert (fixed.text, fixed.status) == (text, "lost")
