cimport cython

from scrapy_charset.kernels.buffers cimport Int
from scrapy_charset.kernels.costs cimport Pricer
from scrapy_charset.kernels.marks cimport Marks
from scrapy_charset.kernels.search cimport Lineup, Search
from scrapy_charset.kernels.walk cimport Walk
from scrapy_charset.repair.entries cimport Entry, Prose, Reading


@cython.final
cdef class Searcher:
    cdef Pricer pricer
    cdef readonly Walk walk
    cdef Search search
    cdef Marks marks
    cdef object out

    @cython.locals(text=str, place=Int, is_plain=bint)
    cdef load(self, Prose field, bytes familiar, double trust)
    cdef list[Entry] searched(self, Prose field, Lineup lineup)
    @cython.locals(meant=str)
    cdef Reading reading(self, Prose field, channel)
    cdef bint may_be_recoded(self) except -1


@cython.locals(searcher=Searcher)
cdef Searcher _loaded(Prose field, bytes familiar, double trust)
cpdef list[Entry] costs(Prose field, bytes familiar=*, first=*)
cpdef list[Entry] costs_through(Prose field, channel, bytes familiar, double trust)
cdef list[Entry] _recoded(Prose field, only)
cdef list[Entry] _destroyed(Searcher searcher)
cpdef Reading reading_of(Prose field, channel, double trust)
