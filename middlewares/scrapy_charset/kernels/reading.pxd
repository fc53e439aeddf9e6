cimport cython

from scrapy_charset.kernels.buffers cimport Bytes, Int, Ints, Scratch
from scrapy_charset.kernels.costs cimport Pricer


@cython.final
cdef class Reader:
    cdef readonly Pricer pricer
    cdef Ints decoders, encoders
    cdef Scratch raw, seen, high, values
    cdef Int base, length, highs, size, changes, kept, digest
    cdef bint may_keep, is_table, is_in_step

    cdef int load_bytes(self, Bytes body, Int start, Int end) except? -1 nogil
    cdef int open_text(self, Int length) except? -1 nogil
    cdef inline Int encoded(self, Int encoder, Int code) except? -1 nogil
    @cython.locals(is_next=bint)
    cdef bint load_text(self, Int encoder, bint reads_escapes, Int least) except? -1 nogil
    cdef int _lay_out(self) except? -1 nogil
    cdef int keep(self, Int start, Int end) except? -1 nogil
    cdef int see_as(self, Int decoder, bint may_keep) except? -1 nogil
    cdef bint can_keep(self, Int place) except? -1 nogil
    cdef Int price_of_keeping(self, Int place) except? -1 nogil
    cdef Int pay_for_keeping(self, Int place) except? -1 nogil
    @cython.locals(is_syntax=bint)
    cdef Int price_of_ascii(self, Int place) except? -1 nogil
    cdef inline bint _is_letter(self, Int place) except? -1 nogil
    @cython.locals(is_after_letter=bint)
    cdef Int read_legacy(self, Int decoder, Int start, Int end) except? -1 nogil
