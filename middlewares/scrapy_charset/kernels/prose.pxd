cimport cython

from scrapy_charset.kernels.buffers cimport Bytes, Int, Key
from scrapy_charset.kernels.lines cimport Lines
from scrapy_charset.kernels.tags cimport Tokeniser

# From vocabulary.py
cdef Int ATTRIBUTE_NAME, CONTENT, ELEMENT_NAME, END, END_TAG, ENTITY_VALUE, HIDDEN_ELEMENTS
cdef Int IN_ATTRIBUTE, IN_HTML, IN_RAW_TEXT, IN_TEXT, JSON_SCRIPT, OPTION, PROSE_ATTRIBUTES
cdef Int PURPOSES, RAW_TEXT, SCRIPT, START_TAG, TEXT, TITLE, TYPE, VALUE, VERBATIM
cdef Int VERBATIM_ELEMENTS, WHOLE_VALUE
cdef Bytes DESCRIPTIVE

cdef Bytes JSON
cdef Key HIGH_BITS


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
