cimport cython

from scrapy_charset.kernels.buffers cimport Int, Ints, LongScratch
from scrapy_charset.kernels.reading cimport Reader

cdef Int BITS, SLOTS, SLOT, HOLDERS, AS_LEAD, AS_TAIL, AS_PAIR


@cython.final
cdef class Presence:
    cdef Reader reader
    cdef Ints ways, first_ways
    cdef LongScratch bits, known
    cdef Int holders, full_holders, spellers

    @cython.locals(leads=Int)
    cdef int look(self) except? -1 nogil
    cdef bint holds(self, Int way, bint needs_all) except? -1 nogil
    cdef bint may_spell(self, Int way) except? -1 nogil
    cdef inline Int _recalled(self, Int code) except? -1 nogil
    @cython.locals(may_be_either=bint, bit=Int)
    cdef int _note(self, Int way, Int code, Int at) except? -1 nogil
