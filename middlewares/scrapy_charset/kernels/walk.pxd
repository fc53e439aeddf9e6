cimport cython

from scrapy_charset.kernels cimport costs
from scrapy_charset.kernels.buffers cimport Bytes, Int, Ints, LongScratch, Scratch
from scrapy_charset.kernels.costs cimport Pricer
from scrapy_charset.kernels.lattice cimport Lattice
from scrapy_charset.kernels.prices cimport Prices
from scrapy_charset.kernels.reading cimport Reader
from scrapy_charset.kernels.wording cimport Wording

# From layout.py
cdef Int ALPHABET_SIZE, ANY_LANGUAGE, ANY_WORDS, AS_REPAIRED, CODE, ENDLESS, FAMILY, FOREIGN
cdef Int GONE, IS_COMMON, LETTER, READ, REFUTED, REPLACEMENT, START_OF_TEXT, TWINS, UNSURE
cdef Int USED_UP, UTF8_TABLE, WAY_COLUMNS, WEAR, WRITTEN

cdef Int HALF_WIDTHS


@cython.final
cdef class Walk:
    cdef readonly Lattice lattice
    cdef readonly Reader reader
    cdef readonly Prices prices
    cdef Wording wording
    cdef Pricer pricer
    cdef Ints ways
    cdef Bytes familiar
    cdef readonly Scratch out, edges
    cdef Scratch leading, read_costs, read_scripts
    cdef LongScratch read_keys
    cdef Int trust, floor, patience, family, gain, doubt, digest, whole, excess, letters
    cdef Int keep_price, sound_price, run_price, last_word
    cdef readonly Int kept_row, edge_count, inferred
    cdef readonly bint is_whole
    cdef bint has_kept

    cdef int load(self, Ints text, Int leading) except? -1 nogil
    cpdef expect(self, Bytes familiar, Int trust)
    @cython.locals(is_utf8=bint, has_bytes=bint, has_others=bint, is_readable=bint, is_whole=bint)
    cdef bint through(self, Int row) except? -1 nogil
    cdef int _pay_for_sound_word(self, bint is_utf8) except? -1 nogil
    @cython.locals(is_utf8=bint, is_common=bint)
    cdef Int _read_word(self, Int row, Int word, Int start, Int end) except? -1 nogil
    cdef Int _cost_as_read(
        self, Int word, Int digest, Int first, Int last, Int leeway, Int bound
    ) except? -1 nogil
    cdef Int _least_gain(self, Int word) except? -1 nogil
    @cython.locals(is_new=bint, was_strange=bint, is_word=bint)
    cdef int _weigh_letters(self, Int word, Int joined, Int start, Int end) except? -1 nogil
    @cython.locals(is_elsewhere=bint)
    cdef bint _is_also_sound(self, Int cell, Int word) except? -1 nogil
    cdef bint _is_strange(self, Int start, Int end) except? -1 nogil
    @cython.locals(is_utf8=bint)
    cpdef read(self, Ints text, Int way)
    cdef int copy(self, Int row) except? -1 nogil
