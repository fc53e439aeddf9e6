cimport cython

from scrapy_charset.kernels.buffers cimport Int, Longs
from scrapy_charset.kernels.scan cimport Scanner
from scrapy_charset.repair.choice cimport lone_net_of
from scrapy_charset.repair.entries cimport Prose
from scrapy_charset.repair.table cimport costs, costs_through

cdef Int LONG_FIELD, FEW_WORDS, SHORT_AND_ODD


@cython.final
cdef class Suspects:
    cdef readonly list words
    cdef object _scanned, _encoding

    @cython.locals(found=Longs, index=Int)
    cdef list _lines_with(self, Int number)


@cython.locals(scanner=Scanner, word=bytes)
cpdef Int oddity_of(str field) except -1
