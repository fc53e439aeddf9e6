cimport cython

from scrapy_charset.kernels.buffers cimport Int
from scrapy_charset.repair.choice cimport Choice, choose, entry_in, is_close, lone_net_of
from scrapy_charset.repair.entries cimport Entry, Prose
from scrapy_charset.repair.table cimport costs, costs_through


@cython.final
cdef class Context:
    cdef object options, language
    cdef Int in_vain
    cdef bint may_change, is_lost


@cython.final
cdef class Group:
    cdef list[Prose] _fields
    cdef list[list[Entry]] _table
    cdef list _unsearched
    cdef set _clear
    cdef Context _context
    cdef bytes _familiar
    cdef object _latest_winner

    cdef Choice choice(self)
    cdef list[Entry] _search(self, Int index)
    cdef _weigh_letters(self)
    @cython.locals(field=Prose, entry=Entry, index=Int, is_rare=bint, is_legacy=bint)
    cpdef _complete(self, channel, double trust)


cdef bint _has_evidence(list[Entry] row, channel) except -1
