cimport cython

from scrapy_charset.formats cimport escapes
from scrapy_charset.kernels.buffers cimport Int
from scrapy_charset.repair.entries cimport Prose, Reading
from scrapy_charset.repair.screening cimport oddity_of


@cython.final
@cython.no_gc
cdef class Span:
    cdef str received, raw
    cdef object syntax
    cdef Prose prose
    cdef tuple steps
    cdef Int inferred
    cdef bint verbatim, is_unreadable, is_refused

    @cython.locals(text=str, pieces=list)
    cdef _write(self, str raw)
    cdef bint undo(self, Reading reading) except -1
    cdef protect_restored_words(self)
    cdef give_up(self)
    cpdef bint is_lost(self) except -1
