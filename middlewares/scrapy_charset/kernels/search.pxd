cimport cython

from scrapy_charset.kernels.buffers cimport Int, Ints, LongScratch, Scratch
from scrapy_charset.kernels.lattice cimport Lattice
from scrapy_charset.kernels.presence cimport Presence
from scrapy_charset.kernels.prices cimport Prices
from scrapy_charset.kernels.reading cimport Reader
from scrapy_charset.kernels.walk cimport Walk

cdef Int SURE_CHARACTERS, SHARES, FIRST_TURN, UTF8_TURN, LEGACY_TURN, WORN_UTF8_TURN


@cython.final
cdef class Lineup:
    cdef Ints chosen


@cython.final
cdef class Search:
    cdef Walk walk
    cdef Presence presence
    cdef Lattice lattice
    cdef Reader reader
    cdef Prices prices
    cdef Ints ways
    cdef LongScratch spellings, found
    cdef Scratch numbers, way_prices, spelled
    cdef Int size, loaded, rivals, count, best_net
    cdef bint is_table, is_exact

    cpdef Int search(self, Lineup lineup) except -1
    cdef Int _through(self, Ints chosen) except? -1 nogil
    cdef int _line_up(self, Ints chosen, Int count) except? -1 nogil
    @cython.locals(is_likely=bint)
    cdef int _try(self, Int way, Int price, Int turn) except? -1 nogil
    @cython.locals(is_good=bint, is_sure=bint)
    cdef int _narrow(self, Int row, Int net) except? -1 nogil
    @cython.locals(is_likely=bint, is_rival=bint)
    cdef inline Int _turn_of(self, Int row, Int index, Int least) except? -1 nogil
    @cython.locals(is_utf8=bint)
    cdef bint _load(self, Int row, Int least) except? -1 nogil
    @cython.locals(is_utf8=bint)
    cdef Int _survey(self, Int start, Int least) except? -1 nogil
    cdef bint _is_spelled_before(self, Int latest) except? -1 nogil
