cimport cython

from scrapy_charset.kernels.buffers cimport Bytes, Int, Ints, Key, LongScratch, Scratch, Shorts
from scrapy_charset.kernels.prices cimport Prices

cdef Key ALL_BITS, MIXER, HISTORY

cpdef Key gram_key(Key history, Key letter, Key order, Key family) noexcept nogil
cpdef Int bucket_of(Key key) noexcept nogil
cpdef Int home_of(Key key, Key homes) noexcept nogil
cpdef Int fingerprint_of(Key key) noexcept nogil
cdef bint is_space(Int cell) noexcept nogil
cdef bint is_filler(Int cell) noexcept nogil
cdef bint is_point(Int cell) noexcept nogil
cdef Int with_cell(Key digest, Key cell) noexcept nogil


@cython.final
cdef class Pricer:
    cdef readonly Prices prices
    cdef Shorts characters, homoglyphs, offsets
    cdef Bytes shape_costs, case_of_shape, script_costs
    cdef Ints grams
    cdef Scratch cells
    cdef LongScratch known
    cdef Int shapes, scripts, homes, script, stem, length, lowest, highest
    cdef bint has_accents, is_mixed

    @cython.locals(code=Int)
    cpdef load(self, str text)
    cpdef Int cost_of(self, str text, Int family)
    cdef inline Int trait(self, Int cell, Int column) except? -1 nogil
    cdef Int word_end(self, Int start, Int end) except? -1 nogil
    cdef Int words(self, Int start, Int end, Int family, Int leeway, Int bound) except? -1 nogil
    cdef Int script_of(self, Int start, Int end) except? -1 nogil
    cdef Int change_of_script(self, Int before, Int after) except? -1 nogil
    cdef Int enter(self, Int script) except? -1 nogil
    cdef Int word(self, Int start, Int end, Int family, Int leeway, Int bound) except? -1 nogil
    cdef Int _recalled(self, Int start, Int end, Int family, Int leeway, Int bound) except? -1 nogil
    @cython.locals(is_mixed=bint)
    cdef Int _in_languages(
        self, Int start, Int end, Int family, Int leeway, Int bound
    ) except? -1 nogil
    @cython.locals(cell=Int)
    cdef Int _in_alphabet(
        self, Int start, Int end, Int alphabet, Int family, Int bound
    ) except? -1 nogil
    cdef Int spelled(self, Int start, Int end, Int family, Int bound) except? -1 nogil
    @cython.locals(in_word=bint)
    cdef Int _shapes(self, Int start, Int end, bint without_accents) except? -1 nogil
    @cython.locals(history=Key, in_word=bint)
    cdef Int _letters(self, Int start, Int family, Int bound) except? -1 nogil
    @cython.locals(is_possessive=bint)
    cdef Int _without_possessive(self, Int start, Int end) except? -1 nogil
    cdef inline Int _entry(self, Key key) except? -1 nogil
    cdef bint _is_within_word(self, Int place) except? -1 nogil
    @cython.locals(is_recent=bint)
    cdef Int drawn(self, Int start, Int end) except? -1 nogil
    cdef Int usual(self, Int start, Int end) except? -1 nogil
    cdef Int digest(self, Int digest, Int start, Int end) except? -1 nogil
