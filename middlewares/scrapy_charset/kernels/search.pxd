cimport cython

from scrapy_charset.kernels cimport costs
from scrapy_charset.kernels.buffers cimport Bytes, Int, Ints, LongScratch, Scratch
from scrapy_charset.kernels.costs cimport Pricer
from scrapy_charset.kernels.lattice cimport Lattice
from scrapy_charset.kernels.prices cimport Prices
from scrapy_charset.kernels.reading cimport Reader

# From layout.py
cdef Int ALPHABET_SIZE, ANY_LANGUAGE, ANY_WORDS, AS_REPAIRED, CODE, ENDLESS, FAMILY, FOREIGN
cdef Int FOUND_COLUMNS, GONE, IS_COMMON, LATIN, LETTER, NO_TABLE, READ, REFUTED, REPLACEMENT
cdef Int START_OF_TEXT, TWINS, UNSURE, USED_UP, UTF8_TABLE, WAY_COLUMNS, WEAR, WRITTEN

cdef Int NOT_YET, FEW_CHARACTERS, CONTEXT_WORDS, SURE_CHARACTERS, HALF_WIDTHS, SHARES
cdef Int FIRST, IN_UTF8, IN_LEGACY, IN_WORN_UTF8


@cython.final
cdef class Search:
    cdef Lattice lattice
    cdef Reader reader
    cdef readonly Pricer pricer
    cdef Prices prices
    cdef Ints ways, family_scripts
    cdef Bytes familiar
    cdef readonly Scratch out, edges
    cdef readonly Int kept_row, edge_count, inferred
    cdef Scratch word_starts, word_scripts, word_entries, word_costs, leading, totals
    cdef Int families, length, words, gain, doubt, digest, excess, letters, keep_price, sound_price
    cdef Int trust, family, context, floor, last_odd, beyond_ascii, last_word
    cdef Int run_price, whole, loaded, patience, rivals, count, best_net
    cdef bint is_table, has_kept
    cdef readonly bint is_whole, is_exact
    cdef LongScratch spellings, read_keys
    cdef Scratch read_costs, read_scripts, spelled

    cpdef expect(self, Bytes familiar, Int trust)
    cpdef Int search(self, Ints text, Ints chosen, LongScratch found)
    cdef int load(self, Ints text) except? -1 nogil
    cdef Int _through(self, Ints chosen, LongScratch found) except? -1 nogil
    @cython.locals(is_likely=bint)
    cdef int _try(self, Int way, Int price, Int turn, LongScratch found) except? -1 nogil
    @cython.locals(is_good=bint, is_sure=bint)
    cdef int _narrow(self, Int row, Int net) except? -1 nogil
    @cython.locals(is_likely=bint, is_rival=bint)
    cdef inline Int _turn_of(self, Int row, Int index, Int least) except? -1 nogil
    @cython.locals(is_utf8=bint)
    cdef bint _load(self, Int row, Int least) except? -1 nogil
    cdef Int _survey(self, Ints chosen, Int start, Int end, Int least) except? -1 nogil
    @cython.locals(is_utf8=bint, has_bytes=bint, has_others=bint, is_readable=bint, is_whole=bint)
    cdef bint _walk(self, Int row) except? -1 nogil
    cdef bint _is_spelled_before(self, Int latest) except? -1 nogil
    cdef int _pay_for_sound_word(self, bint is_utf8) except? -1 nogil
    @cython.locals(is_utf8=bint, is_common=bint)
    cdef Int _read_word(self, Int row, Int word, Int start, Int end) except? -1 nogil
    @cython.locals(is_new=bint, was_strange=bint, is_word=bint)
    cdef int _weigh_letters(self, Int word, Int joined, Int start, Int end) except? -1 nogil
    cdef Int _cost_as_read(
        self, Int word, Int digest, Int first, Int last, Int leeway, Int bound
    ) except? -1 nogil
    cdef Int _least_gain(self, Int word) except? -1 nogil
    @cython.locals(is_elsewhere=bint)
    cdef bint _is_also_sound(self, Int cell, Int word) except? -1 nogil
    cdef bint _is_strange(self, Int start, Int end) except? -1 nogil
    cdef Int _as_it_is(self, Int word, Int family) except? -1 nogil
    cdef Int _family_of_context(self) except? -1 nogil
    cdef bint _is_ascii(self, Int word) except? -1 nogil
    cdef Int _total(self, Int family) except? -1 nogil
    cdef Int _behind(self, Int family) except? -1 nogil
    @cython.locals(is_utf8=bint)
    cpdef read(self, Ints text, Int way)
    cdef int _copy(self, Int row) except? -1 nogil
