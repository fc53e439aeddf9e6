cimport cython

from scrapy_charset.kernels.buffers cimport Int
from scrapy_charset.repair.batch cimport Damaged
from scrapy_charset.repair.span cimport Span
from scrapy_charset.repair_log cimport RepairLog


@cython.final
cdef class Tally:
    cdef bint is_unreadable
    cdef RepairLog _log
    cdef Int _lost, _inferred
    cdef list _positions

    cpdef add(self, Damaged damage, start=*)
    cdef _add(self, Span span, start)
    cpdef result(self, str text)
