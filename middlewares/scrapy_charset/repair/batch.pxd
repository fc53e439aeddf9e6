cimport cython

from scrapy_charset.kernels.buffers cimport Int
from scrapy_charset.repair.group cimport Context
from scrapy_charset.repair.layers cimport repair
from scrapy_charset.repair.span cimport Span


@cython.final
cdef class Damaged:
    cdef readonly str text
    cdef readonly list spans, starts


@cython.final
cdef class FieldBatch:
    cdef str _text
    cdef Int _size, end
    cdef dict _known
    cdef list _starts, _spans

    @cython.locals(start=Int, end=Int, verbatim=bint, style=Int, span=Span)
    cpdef bint take(self, fields, Int most=*) except -1
    cpdef repair(self, Context context)
    @cython.locals(span=Span)
    cpdef list damaged(self)


@cython.locals(place=Int, span=Span)
cpdef Damaged rewritten(str text, Int start, Int end, list placed)
