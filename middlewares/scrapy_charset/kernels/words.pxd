cimport cython

from scrapy_charset.kernels cimport costs, eights
from scrapy_charset.kernels.buffers cimport Bytes, Groups, Int, LongScratch, Scratch

cdef Int REACH, UNSPACED_RUN, SIGHTINGS, SPREAD, MOST_TELLING, MOST_VALID

cdef bint is_edge(Int byte) noexcept nogil


@cython.final
cdef class Words:
    cdef Bytes body
    cdef Groups groups
    cdef readonly LongScratch telling, utf8
    cdef LongScratch digests
    cdef Scratch sightings, present
    cdef Int size, start, end, valid, bad, rarest, counting, last_byte
    cdef readonly Int count, utf8_count, high_bytes, valid_words, bad_words

    cpdef open(self, Bytes body, Groups groups)
    cdef bint next(self) except? -1 nogil
    @cython.locals(counting=Int, last_byte=Int, byte=Int)
    cdef int _read_on(self, Int place) except? -1 nogil
    @cython.locals(is_outside=bint)
    cdef inline Int length_at(self, Int place) except? -1 nogil
    @cython.locals(is_fresh=bint, is_wanted=bint)
    cpdef bytes survey(self, bint is_utf8)
    cdef int _note_utf8(self) except? -1 nogil
    @cython.locals(is_table=bint, is_amount=bint, place=Int)
    cdef bint _note_telling(self) except? -1 nogil
