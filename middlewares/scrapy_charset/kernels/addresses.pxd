cimport cython

from scrapy_charset.kernels.buffers cimport Bytes, Int

ctypedef unsigned char Byte

cdef Bytes ADDRESS_ATTRIBUTES, EXTENSIONS, NARROW
cdef Int HIGH_CHARACTER, LONGEST_NAME, LONGEST_SCHEME, LONGEST_PARAMETER, LONGEST_HOST_PART
cdef Int MOST_SPACES
cdef Bytes AMP, QUOT, APOS, LT, GT, MAILTO, WWW, URL, ID

cdef bint is_letter(Int code) noexcept nogil
cdef bint is_in_word(Int code) noexcept nogil
cdef bint is_blank(Int code) noexcept nogil


@cython.final
cdef class Addresses:
    cdef Bytes text
    cdef Int end, next

    cdef inline Byte at(self, Int place) except? 1 nogil
    @cython.locals(code=Byte)
    cdef inline Byte read(self, Int place) except? 1 nogil
    cdef Int _reference(self, Int place) except -1 nogil
    @cython.locals(code=Int, digit=Int)
    cdef Int _number(self, Int start, Int base, Int most_digits, Int otherwise) except -1 nogil
    @cython.locals(same=Int)
    cdef inline bint _spells(self, Int place, Bytes word) except -1 nogil
    @cython.locals(index=Int, same=Int)
    cdef Int follows(self, Int place, Bytes words) except -1 nogil
    @cython.locals(is_www=bint)
    cdef Int host_after(self, Int mark) except -1 nogil
    cdef Int end_of_url(self, Int host, bint only_ascii) except -1 nogil
    @cython.locals(place=Int, mark=Int)
    cdef Int _delimiter_before(self, Int host) except -1 nogil
    @cython.locals(depth=Int, before=Byte, is_quoted=bint, is_query=bint, is_beyond=bint)
    cdef Int _end_of_address(self, Int place, bint only_ascii, Int delimiter) except -1 nogil
    @cython.locals(is_plain=bint, code=Byte)
    cdef bint _starts_cell(self, Int place, Int delimiter) except -1 nogil
    cdef bint _ends_string(self, Int place) except -1 nogil
    @cython.locals(is_empty=bint, count=Int, code=Byte)
    cdef Int end_of_argument(self, Int mark) except -1 nogil
    cdef Int _until(self, Int closing, Int start) except -1 nogil
    @cython.locals(spaces=Int, blanks=Int, last=Int, is_marked=bint)
    cdef bint is_whole(self, Int first) except -1 nogil
    cdef bint _has_scheme(self, Int start) except -1 nogil
    @cython.locals(letters=Int)
    cdef bint _has_short_extension(self, Int end) except -1 nogil
    @cython.locals(is_host=bint)
    cdef bint _marks_address(self, Int mark, Int start) except -1 nogil
    cdef bint _starts_as_path(self, Int start, Int end) except -1 nogil
