cimport cython

from scrapy_charset.kernels cimport eights
from scrapy_charset.kernels.buffers cimport Bytes, Int
from scrapy_charset.kernels.lines cimport Lines
from scrapy_charset.kernels.tags cimport Tokeniser

cdef Int PURPOSES
cdef Bytes DESCRIPTIVE, JSON


@cython.final
cdef class Walker:
    cdef Tokeniser tags
    cdef Lines lines
    cdef Int verbatim_end, unclosed, code_start, code_end, name_start, name_end
    cdef bint is_hidden, is_json

    cpdef list next_rows(self)
    cdef inline bint _step(self) except -1 nogil
    cdef int _in_xml(self, Int token) except -1 nogil
    cdef int _add_value(self, Int name_start, Int name_end, Int kind) except -1 nogil
    @cython.locals(verbatim=Int)
    cdef inline int _in_html(self, Int token) except -1 nogil
    @cython.locals(seen=Int, place=Int, may_open=bint)
    cdef inline int _in_start_tag(self) except -1 nogil
    @cython.locals(is_descriptive=bint)
    cdef bint _is_descriptive(self) except -1 nogil
    cdef int _next_piece_of_code(self) except -1 nogil
