"""The weights that the loops need, in steps. weights.toml says what each one trades off."""

from collections.abc import Mapping


class Prices:
    def __init__(self) -> None:
        self.edition = 0

    def take(self, steps: Mapping[str, int]) -> None:
        self.edition += 1
        self.unseen_letter = steps["unseen_letter"]
        self.script_inside_word = steps["script_inside_word"]
        self.soft_hyphen = steps["soft_hyphen"]
        self.gone_letter = steps["gone_letter"]
        self.unknown_word = steps["unknown_word"]
        self.accent = steps["accent"]
        self.drawn_word = steps["drawn_word"]
        self.foreseen_character = steps["foreseen_character"]
        self.guest_word = steps["guest_word"]
        self.usual_word = steps["usual_word"]
        self.usual_letter = steps["usual_letter"]
        self.usual_ideograph = steps["usual_ideograph"]
        self.lost_byte = steps["lost_byte"]
        self.cut_character = steps["cut_character"]
        self.sound_character = steps["sound_character"]
        self.look_alike = steps["look_alike"]
        self.lead_to_infer = steps["lead_to_infer"]
        self.contention = steps["contention"]
        self.odd_word = steps["odd_word"]
        self.partly_sound = steps["partly_sound"]
        self.partly_sound_legacy = steps["partly_sound_legacy"]
        self.symbols_only = steps["symbols_only"]
        self.familiar_letter = steps["familiar_letter"]
        self.strange_letter = steps["strange_letter"]
        self.destroyed_letter = steps["destroyed_letter"]
        self.misplaced_mark = steps["misplaced_mark"]
        self.other_case = steps["other_case"]
        self.forgiven_share = steps["forgiven_share"]
        self.second_wear = steps["second_wear"]
        self.often_partial = steps["often_partial"]
        self.homoglyph = steps["homoglyph"]
        self.decisive = steps["decisive"]
        self.hopeless = steps["hopeless"]
        self.odd_evidence = steps["odd_evidence"]
        self.switch = steps["switch"]
        self.most_per_word = steps["most_per_word"]
        self.most_per_byte = steps["most_per_byte"]
        self.most_against_label = steps["most_against_label"]
        self.recent_character = steps["recent_character"]
        self.stray_byte = steps["stray_byte"]
        self.double_space = steps["double_space"]
        self.rival = steps["rival"]
        self.sound_by_chance = steps["sound_by_chance"]
        self.swallowed_letter = steps["swallowed_letter"]
        self.open_bracket = steps["open_bracket"]
        self.possessive = steps["possessive"]
