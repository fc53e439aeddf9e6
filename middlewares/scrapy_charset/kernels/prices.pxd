from scrapy_charset.kernels.buffers cimport Int


cdef class Prices:
    cdef Int edition
    cdef readonly Int unseen_letter, script_inside_word, soft_hyphen, gone_letter, unknown_word
    cdef readonly Int accent, drawn_word, foreseen_character, guest_word, usual_word, usual_letter
    cdef readonly Int usual_ideograph, lost_byte, cut_character, sound_character, look_alike
    cdef readonly Int lead_to_infer, contention, odd_word, partly_sound, partly_sound_legacy
    cdef readonly Int symbols_only, familiar_letter, strange_letter, destroyed_letter
    cdef readonly Int misplaced_mark, second_wear, forgiven_share, other_case, often_partial, homoglyph, decisive, hopeless
    cdef readonly Int odd_evidence, switch, most_per_word, most_per_byte, most_against_label
    cdef readonly Int recent_character, stray_byte, double_space, rival, sound_by_chance
    cdef readonly Int swallowed_letter, possessive, open_bracket
