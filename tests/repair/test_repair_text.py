import json
import os
import random
import subprocess
import sys
from contextlib import suppress
from itertools import zip_longest

import pytest
from lxml import etree

from crawler.demo_site.texts import NOTICES
from scrapy_charset import repair_text
from scrapy_charset.model.channels import channels
from scrapy_charset.model.hypotheses import hypotheses
from tests.formats.documents import garbled, prose
from tests.repair.damage import misread


@pytest.mark.parametrize(
    ("given", "text", "inferred"),
    [
        ("CafÃ©", "Café", 0),
        ("Acme Â® Ltd", "Acme ® Ltd", 0),
        ("CafÃƒÆ’Ã‚Â©", "Café", 0),
        ("Este emblema Ã© azul", "Este emblema é azul", 0),
        ("Die LÃ?Â¶win von Aquitanien", "Die Löwin von Aquitanien", 1),
        ("la canciã³n", "la canción", 1),
        ("DONÂ€™T STOP", "DON’T STOP", 1),
        ("voilÃ le travail", "voilà le travail", 1),
        ("voilÃ  le travail", "voilà le travail", 1),
        ("it doesn€™t help", "it doesn’t help", 1),
        ("Ð ÑƒÑÑÐºÐ¸Ð¹ ÑÐ·Ñ‹Ðº", "Русский язык", 4),
        ("CafA\u0303© crA\u0303¨me", "Café crème", 0),
        ("GefÃ€llt mir nicht", "Gefällt mir nicht", 0),
        ("Des actions Ã  entreprendre", "Des actions à entreprendre", 1),
        ("Frьhstьck", "Frühstück", 0),
        ("AmÈlie", "Amélie", 0),
        ("Kütüphane açýldý", "Kütüphane açıldı", 0),
        ("Песня: Ñåâåðíûé âåòåð", "Песня: Северный ветер", 0),
        ("It\x92s fine", "It’s fine", 0),
        ("Le c\x9cur, 5 \x80", "Le cœur, 5 €", 0),
        ("We waited\x85 and then", "We waited… and then", 0),
        ("trip \ud83d\ude00", "trip 😀", 0),
        ("trip í\xa0½í¸€", "trip 😀", 0),
    ],
)
def test_damage_is_undone(given, text, inferred):
    result = repair_text(given)
    assert (result.text, result.status, result.inferred_characters) == (text, "repaired", inferred)
    assert result.findings == ("double-encoded",)


@pytest.mark.parametrize(
    "text",
    [
        "√∫f² dx",
        "▌│█║▌║▌║",
        "×º°”˜`”°º×",
        "ﾋｿﾋｿ( ´Д`)",
        "„РАЙОН“",
        "«\xa0ALLÉ…\xa0»",
        "Ki jingïadei ka longïing",
        "wan bi dest xistin û îfade kirin",
        "Tsi yeke sô ndâ tî sêndâ",
        "Really??? No way??",
        "(???? - 1990)",
        "see index.php?page=2",
        "SELECT a FROM b WHERE c IN (?, ?, ?)",
        "",
    ],
)
def test_sound_text_is_clean(text):
    result = repair_text(text)
    assert (result.text, result.status, result.findings) == (text, "clean", ())


@pytest.mark.parametrize(
    "text",
    [
        "S?o Paulo, Bras?lia",
        "?????? ???",
        "ýýýý ýýýýýý",
        "Esta\x1a\x1ao de Niter\x1ai",
        "gepreÃÂt",
        "Ko\x81ôuyolu",
    ],
)
def test_what_cannot_be_restored_is_left_as_it_came_and_called_lost(text):
    result = repair_text(text)
    assert (result.text, result.status, result.findings) == (text, "lost", ("unreadable",))


@pytest.mark.parametrize("language", ["ja", "zh", "ru", "th", "hi"])
def test_a_title_that_was_cut_short_loses_its_last_character_and_gains_none(language):
    title = NOTICES[language].title
    for length in range(4, len(title)):
        if not title[length].isascii():
            result = repair_text(garbled(title[: length + 1])[:-1])
            assert (result.text, result.status) == (title[:length] + "\ufffd", "lost")


def test_a_character_that_could_be_several_is_not_guessed():
    result = repair_text("he didnâ??t")
    assert (result.text, result.status, result.lost_characters) == ("he didn\ufffdt", "lost", 1)


def test_legacy_text_that_lost_a_byte_is_not_clean():
    seen = garbled(NOTICES["zh"].sentences[0] + " ok", "GBK").replace("¡£ ", "¡ ")
    result = repair_text(seen)
    assert (result.text, result.status) == (NOTICES["zh"].sentences[0][:-1] + "\ufffd ok", "lost")


@pytest.mark.parametrize("language", ["de", "pl", "fr", "ru", "ja"])
def test_two_kinds_of_damage_in_one_field_are_undone_or_called_lost(language):
    first, second = NOTICES[language].sentences[0], NOTICES["ru"].sentences[0]
    seen = f"{garbled(first)} {garbled(second, 'windows-1251')}"
    result = repair_text(seen)
    assert (result.text, result.status) in ((f"{first} {second}", "repaired"), (seen, "lost"))


def test_the_language_protects_its_own_letters():
    assert repair_text("AMANHÃ–HOJE", "pt-BR").status == "clean"
    assert repair_text("Â\xa0phwy", "cy").status == "clean"
    assert repair_text("CafÃ©", "no such language").text == "Café"


def garbled_notices(row):
    """Each notice in the row's own languages that the row changes, as it is and as it is seen."""
    encoding = row.read if row.written == "UTF-8" else row.written
    own = [h.language for h in hypotheses() if h.encoding == encoding and h.is_usual]
    for language in [name for name in own if name in NOTICES and name != "en"] or ["de"]:
        text = " ".join(NOTICES[language].sentences)
        text = getattr(text, row.case)() if row.case else text
        with suppress(UnicodeEncodeError):
            if (seen := misread(text, row)) != text:
                yield text, seen


@pytest.mark.parametrize("row", channels(), ids=lambda row: f"{row.written}-{row.table}")
def test_every_row_of_the_table_is_undone_or_called_lost(row):
    """A letter or two that are always wrong can be a true spelling. Any more must be said."""
    outcomes = [(text, repair_text(seen)) for text, seen in garbled_notices(row)]
    assert outcomes
    for text, result in outcomes:
        wrong = {a for a, b in zip_longest(result.text, text) if a != b}
        assert result.status == "lost" or len(wrong) <= 2
    is_lossless = not any("\ufffd" in seen for _, seen in garbled_notices(row))
    assert any(result.text == text for text, result in outcomes) or not is_lossless


@pytest.mark.parametrize("seed", range(4))
def test_repairing_the_result_changes_nothing(seed):
    rng = random.Random(seed)
    for _ in range(150):
        text = rng.choice((" ", "\n", "")).join(prose(rng) for _ in range(rng.randint(1, 3)))
        cut = rng.randrange(len(text))
        once = repair_text(text[:cut] + text[cut + rng.randrange(2) :])
        again = repair_text(once.text)
        assert (again.text, again.repairs) == (once.text, ())
        assert (again.status == "lost") == (once.status == "lost")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((b"x",), "text must be str, not bytes"), (("x", 1), "language must")],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(TypeError, match=message):
        repair_text(*arguments)


@pytest.mark.parametrize("codec", ["gbk", "big5", "euc_jp", "cp949"])
@pytest.mark.parametrize("between", [" ", "、", ""])
def test_a_table_of_characters_is_not_taken_for_another_alphabet(codec, between):
    for first_byte in range(0xCA, 0xF0):
        table = between.join(bytes([first_byte, b]).decode(codec) for b in range(0xB0, 0xC0))
        fixed = repair_text(table)
        assert (fixed.text, fixed.status) == (table, "clean")


def test_the_result_does_not_depend_on_the_hash_seed_of_the_process():
    rng = random.Random(7)
    rare = [chr(code) for code in range(0x3400, 0x4400)]
    pages = [
        "".join(
            f"<p>{prose(rng) if n % 2 else ' '.join(rng.sample(rare, 9))}</p>" for _ in range(20)
        )
        for n in range(20)
    ]
    program = (
        "import json, sys, scrapy_charset\n"
        "for page in json.load(sys.stdin):\n"
        "    found = scrapy_charset.resolve(page.encode())\n"
        "    print(json.dumps([found.text, found.provenance.to_dict()]))"
    )
    results = {
        subprocess.check_output(
            [sys.executable, "-c", program],
            input=json.dumps(pages).encode(),
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "123"
    }
    assert len(results) == 1
    assert b'"double-encoded"' in results.pop()


@pytest.mark.parametrize(("seen", "text"), [("CafÃ©", "Café"), ("Café", "Café")])
def test_a_subclass_of_str_is_a_string(seen, text):
    [smart] = etree.fromstring(f"<p>{seen}</p>").xpath("//text()")
    assert type(smart) is not str
    assert repair_text(smart).text == text


def test_half_a_surrogate_pair_after_a_first_byte_is_settled_in_one_call():
    once = repair_text("&Atilde;&#xD800;").text
    assert (once, repair_text(once).text) == ("\ufffd", "\ufffd")


def test_a_misread_byte_order_mark_shows_that_two_letters_are_utf16():
    assert repair_text("ÿþH\0i\0").text == "Hi"
