"""Each weight has a text that comes out right with it, and wrong without it."""

from dataclasses import fields

import pytest

from scrapy_charset import repair_text
from scrapy_charset.model.unknown_language import without_habits
from scrapy_charset.model.weights import Weights, weights

NEVER = 99  # what a price of this many bits buys is never bought
CITIES = "S‹o Lu’s\nMacei—\nBelŽm\nGoi‰nia\nJundia’"
RESTORED_CITIES = "São Luís\nMaceió\nBelém\nGoiânia\nJundiaí"

# weight: (the value that switches it off, text, language, the right text and status)
CASES = {
    "unknown_word": (NEVER, "×º°”˜`”°º×", None, None, "clean"),
    "repeated_character": (NEVER, "Øªª", None, None, "clean"),
    "new_habit": (NEVER, "sociâla", None, None, "clean"),
    "repeated_habit": (0, "pøed", None, "před", "repaired"),
    "stray_control": (0, "Le c\x9cur", None, "Le cœur", "repaired"),
    "usual_letter": (0, "zahranièní ligy", None, "zahraniční ligy", "repaired"),
    "usual_ideograph": (NEVER, "ﾁｬｰｯｽo┐", None, None, "clean"),
    "symbols_only": (0, "¡¹ 12", None, None, "clean"),
    "misread_utf8": (0, "Â", None, None, "clean"),
    "misread_legacy": (0, "¸¸¸¸·´¯`", None, None, "clean"),
    "misread_latin": (0, "Erzincã", None, None, "clean"),
    "destroyed": (0, "???", None, None, "clean"),
    "destroyed_letter": (0, "????? ?????", None, None, "lost"),
    "switch": (0, CITIES, None, RESTORED_CITIES, "repaired"),
    "look_alike": (0, "Ø¼ Ø½ Ø¾", None, None, "clean"),
    "familiar_letter": (0, "AMANHÃ–HOJE", "pt", None, "clean"),
    "whole_page": (NEVER, CITIES, None, RESTORED_CITIES, "repaired"),
    "lead_over_rival": (0, "ãâà äàé", None, None, "lost"),
    "lead_to_infer": (0, "he didnâ??t", None, "he didn\ufffdt", "lost"),
}


@pytest.mark.parametrize("name", [field.name for field in fields(Weights)])
def test_a_text_comes_out_wrong_without_the_weight(name, monkeypatch, request):
    off, text, language, restored, status = CASES[name]
    request.addfinalizer(without_habits.cache_clear)

    def outcome():
        without_habits.cache_clear()
        result = repair_text(text, language)
        return result.text, result.status

    assert outcome() == (restored or text, status)
    monkeypatch.setattr(weights(), name, off)
    assert outcome() != (restored or text, status)
