cimport cython

from scrapy_charset.kernels.addresses cimport Addresses
from scrapy_charset.kernels.buffers cimport Bytes, Groups, Int, Key, LongScratch

ctypedef unsigned char[::1] ByteScratch

cdef Bytes NARROW
cdef Int BATCH, SPARE_ROWS
cdef Bytes IS_TELLING, MAY_BREAK
cdef Key HIGH_BYTES

cdef bint is_gap(Int before, Int after) noexcept nogil


@cython.final
cdef class Lines:
    cdef ByteScratch text
    cdef Addresses addresses
    cdef LongScratch rows
    cdef Int count
    cdef bint has_own_entities

    @cython.locals(text=ByteScratch, narrow=Bytes, index=Py_ssize_t, group=Key, _=int)
    cpdef load(self, Groups groups, Int place)
    cpdef list split(self, Int start, Int end, Int style, bint is_value)
    cpdef bint is_like_address(self, Int start, Int end)
    cpdef Int end_of_url(self, Int host, Int end, bint only_ascii)
    @cython.locals(at=Int)
    cdef list take(self)
    cdef inline bint is_full(self) noexcept nogil
    cdef int add(self, Int start, Int end, Int kind, Int style) except -1 nogil
    cdef inline bint tells(self, Int place, Int end) except -1 nogil
    cdef int add_text(self, Int start, Int end, Int style, bint is_value) except -1 nogil
    @cython.locals(length=Int, before=Int, gap=Int, following=Int, host=Int, code=cython.uchar)
    cdef Int _add_line(self, Int start, Int end, Int style) except -1 nogil
    @cython.locals(is_json=bint)
    cdef Int _after_break(self, Int place, Int style) except -1 nogil
    @cython.locals(is_beyond=bint)
    cdef Int _after_own_entity(self, Int place) except -1 nogil
