cimport cython

from scrapy_charset.kernels.buffers cimport Bytes, Int, LongScratch

cdef Int ROWS_AT_ONCE, NUL, TAB, LF, CR, SPACE, QUOTE, BACKSLASH


@cython.final
cdef class Cells:
    cdef Bytes data
    cdef readonly Int place
    cdef Int size, delimiter, width, swallowed_once, swallowed_twice
    cdef Int start, end, style, count, filled, quoting
    cdef bint skips_spaces, is_open, has_escape, is_whole, has_line_end

    @cython.locals(rows=LongScratch, count=Int)
    cpdef next_rows(self, bint may_go_on)
    @cython.locals(is_cut=bint)
    cdef Int _best_row(self, bint may_go_on) except? -1 nogil
    cdef bint _is_cut(self, Int end) except? -1 nogil
    cdef Int _misfit(self) noexcept nogil
    cdef Int _row(self, Int place, Int limit, Int quoting) except? -1 nogil
    @cython.locals(has_quotes=bint)
    cdef Int _cell(self, Int place, Int limit, Int quoting) except? -1 nogil
    cdef Int _quoted(self, Int place, Int limit, Int quoting) except? -1 nogil
    cdef Int _escape(self, Int place, Int limit, Int quoting) except? -1 nogil
    cdef Int _after_padding(self, Int place, Int limit, bint has_spaces) except? -1 nogil
    cpdef list in_row(self, Int place, Int end, Int quoting)
    @cython.locals(cells=LongScratch, count=Int, row=Int, has_more=bint)
    cpdef next_column(self, LongScratch rows)
