cimport cython

from scrapy_charset.kernels.buffers cimport Bytes, Int, LongScratch

cdef Int FOUND_AT_ONCE, DEEPEST, SLOTS
cdef Int LF, SPACE, QUOTE, COMMA, COLON, UNKNOWN, BACKSLASH
cdef Int OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT


@cython.final
cdef class Strings:
    cdef Bytes data
    cdef LongScratch holders, seen, found
    cdef Int size, place, depth, key, last_key, count
    cdef bint counts_places

    @cython.locals(level=Int)
    cpdef next_strings(self)
    cdef int _open(self, Int level, bint is_list) except? -1 nogil
    cdef int _string(self, Int level) except? -1 nogil
    cdef Int _end_of_string(self, Int place) except? -1 nogil
    cdef int _enter_place(self, Int level) except? -1 nogil
    @cython.locals(mixed=Int, slot=Int)
    cdef Int _member(self, Int holder, Int start, Int end) except? -1 nogil
    cdef bint _is_at(self, Int slot, Int start, Int end) except? -1 nogil
    cdef Int _new_key(self, Int holder, Int start, Int end) except? -1 nogil
    cdef int _add(self, Int key, Int start, Int end) except? -1 nogil
