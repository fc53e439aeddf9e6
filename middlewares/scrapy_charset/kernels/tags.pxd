cimport cython

from scrapy_charset.kernels cimport eights
from scrapy_charset.kernels.buffers cimport Bytes, Groups, Int, Key

cdef Int ATTRIBUTES
cdef Key ONES, HIGH_BITS
cdef Bytes SLOTS, SPELLINGS, CDATA, CHARSET, XML

cdef bint is_space(unsigned char byte) noexcept nogil
cdef bint is_letter(Int byte) noexcept nogil
cdef bint ends_name(unsigned char byte) noexcept nogil
cdef bint ends_value(unsigned char byte) noexcept nogil
cdef Int lower(Int byte) noexcept nogil
cdef Key places_of(Key group, Key byte) noexcept nogil
cdef Int slot_of(Int first, Int last, Int length) noexcept nogil


@cython.final
cdef class Tokeniser:
    cdef Bytes body
    cdef Groups groups
    cdef Int size, place, start, end, name, name_start, name_end
    cdef Int attribute, attribute_start, attribute_end
    cdef readonly Int root_start, root_end
    cdef bint is_xml, is_prescan, is_in_tag, is_open, is_cut

    cpdef next_charset_meta(self, Int limit)
    cdef Int _next_charset_meta(self, Int limit) except? -2 nogil
    @cython.locals(is_meta=bint)
    cdef Int _likely_meta(self, Int place, Int limit) except -1 nogil
    @cython.locals(quote=Int)
    cdef bint _is_other_meta(self, Int place) except -1 nogil
    @cython.locals(before=Key, opens=Key)
    cdef Int _group_with_m(self, Int index, Int end) except -1 nogil
    cdef Int next(self) except -1 nogil
    cdef inline bint _starts_markup(self, Int place) except -1 nogil
    cdef inline bint _starts_name(self, unsigned char byte) noexcept nogil
    cdef inline int _read_name(self, Int place, Int wanted) except -1 nogil
    cdef inline int finish_tag(self) except -1 nogil
    cdef bint next_attribute(self) except -1 nogil
    cdef inline int _read_value(self, Int place) except -1 nogil
    @cython.locals(is_end=bint)
    cdef Int _end_of_comment(self, Int start) except -1 nogil
    cdef Int _closing(self, Int byte, Int count, Int start) except -1 nogil
    @cython.locals(is_entity=bint)
    cdef Int _declaration(self, Int place) except -1 nogil
    cdef Int _end_of_raw_text(self, Int place) except -1 nogil
    @cython.locals(is_escaped=bint, is_nested=bint)
    cdef Int _end_of_script(self, Int place) except -1 nogil
    cdef Int end_tag(self, Int name, Int place) except -1 nogil
    cdef bint is_named(self, Int start, Int name) except -1 nogil
    @cython.locals(bit=Int, number=Int, same=Int)
    cdef inline Int _bit_of(self, Int start, Int end, Int wanted) except -1 nogil
    @cython.locals(same=Int)
    cdef bint spells(self, Int place, Bytes word) except -1 nogil
    @cython.locals(found=Key, skipped=Int)
    cdef inline Int find(self, Int byte, Int place) except -1 nogil
    cdef inline Int _after_spaces(self, Int place) except -1 nogil
    cdef inline unsigned char at(self, Int place) except? 255 nogil
