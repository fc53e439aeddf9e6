cimport cython

from scrapy_charset.kernels cimport costs
from scrapy_charset.kernels.buffers cimport Bytes, Int, Ints, Scratch
from scrapy_charset.kernels.costs cimport Pricer
from scrapy_charset.kernels.lattice cimport Lattice
from scrapy_charset.kernels.prices cimport Prices
from scrapy_charset.kernels.reading cimport Reader
from scrapy_charset.kernels.wording cimport Wording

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
    cdef bytes expected
    cdef readonly Scratch out, edges
    cdef Scratch leading
    cdef Int trust, floor, patience, family, gain, doubt, digest, whole, excess, letters
    cdef Int keep_price, sound_price, run_price, last_word
    cdef Int kept_row, edge_count, inferred
    cdef bint is_whole, has_kept

    cdef int load(self, Int leading) except? -1 nogil
    cpdef expect(self, bytes familiar, Int trust)
    @cython.locals(found=bytearray, letter=Int)
    cpdef bytes letters_of(self, str text)
    @cython.locals(is_utf8=bint, has_bytes=bint, has_others=bint, is_readable=bint, is_whole=bint)
    cdef bint through(self, Int row) except? -1 nogil
    cdef int _pay_for_sound_word(self, bint is_utf8) except? -1 nogil
    @cython.locals(is_utf8=bint)
    cdef Int _read_word(self, Int row, Int word, Int start, Int end) except? -1 nogil
    @cython.locals(is_utf8=bint, is_known=bint)
    cdef bint _may_be_odd(self, Int row, Int price) except? -1 nogil
    cdef Int _least_gain(self, Int word) except? -1 nogil
    @cython.locals(is_new=bint, was_strange=bint, is_word=bint)
    cdef int _weigh_letters(self, Int word, Int joined, Int start, Int end) except? -1 nogil
    @cython.locals(is_elsewhere=bint)
    cdef bint _is_also_sound(self, Int cell, Int word) except? -1 nogil
    cdef bint _is_strange(self, Int start, Int end) except? -1 nogil
    @cython.locals(is_utf8=bint)
    cpdef read(self, Int way)
    cdef int copy(self, Int row) except? -1 nogil
