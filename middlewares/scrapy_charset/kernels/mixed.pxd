cimport cython

from scrapy_charset.kernels.buffers cimport Int, LongScratch
from scrapy_charset.kernels.prices cimport Prices
from scrapy_charset.kernels.race cimport Race
from scrapy_charset.kernels.reading cimport Reader
from scrapy_charset.kernels.words cimport Words

cdef Int SURELY_VALID, MOST_STRAYS


@cython.final
cdef class Splitter:
    cdef Race race
    cdef Words words
    cdef Reader reader
    cdef Prices prices
    cdef LongScratch stretches, leads
    cdef Int entrant, strays, count, kind

    @cython.locals(is_trusted=bint)
    cpdef Int gain_of_utf8_words(self)
    cdef Int _gain(self, bint is_trusted) except? -1 nogil
    cpdef split(self, Int words, bint prefers_utf8)
    @cython.locals(is_utf8=bint)
    cdef int _find_path(self, Int words, bint prefers_utf8) except? -1 nogil
    cdef int _begin(self, Int start, Int kind) except? -1 nogil
    @cython.locals(is_kept=bint)
    cdef int _mark_strays(self) except? -1 nogil
