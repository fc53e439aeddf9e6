cimport cython

from scrapy_charset.kernels.buffers cimport Int, Ints
from scrapy_charset.kernels.costs cimport Pricer

cdef Int EMPHASIS, REACH

cdef bint is_alphanumeric(Int code) noexcept nogil
cdef bint may_start_word(Int before) noexcept nogil
@cython.locals(is_letter=bint)
cdef bint is_misplaced(Int before, Int following) noexcept nogil
cdef bint may_end_word(Int following, Int after) noexcept nogil


@cython.final
cdef class Marks:
    cdef Pricer pricer
    cdef Ints marks, stand_ins
    cdef Int length
    cdef bint is_expected
    cdef Int digest

    cpdef Int gain_of(self, bint is_expected)
    @cython.locals(has_other_script=bint, has_mark=bint)
    cdef Int _gain(self) except? -1 nogil
    cdef inline Int _at(self, Int place) except? -1 nogil
    cdef inline bint _is_mark(self, Int cell) except? -1 nogil
    cdef bint _is_gap(self, Int cell) except? -1 nogil
    cdef bint _is_in_word(self, Int cell) except? -1 nogil
    cdef bint _is_letter(self, Int place) except? -1 nogil
    @cython.locals(is_short=bint, has_digit=bint, is_parted=bint, step=Int, place=Int)
    cdef bint _is_in_number(self, Int start, Int end) except? -1 nogil
    @cython.locals(goes_on=bint, is_run=bint)
    cdef Int _in_runs(self, Int start, Int end) except? -1 nogil
    @cython.locals(is_word=bint, is_between_scripts=bint)
    cdef Int _in_gaps(self, Int start, Int end) except? -1 nogil
    @cython.locals(is_last_letter=bint)
    cdef Int _filled(self, Int start, Int end) except? -1 nogil
    cdef Int _fill(self, Int place, Int start, Int end) except? -1 nogil
