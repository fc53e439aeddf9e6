cimport cython

from scrapy_charset.kernels.buffers cimport Int
from scrapy_charset.repair.entries cimport Entry

cdef double _NEVER


@cython.final
cdef class Choice:
    cdef dict entries, prices
    cdef set unreadable, close
    cdef object whole


cpdef Choice choose(list[list[Entry]] table, complete)
@cython.locals(best=Entry, net=double)
cdef _choose_for(index, list[Entry] row, Choice choice)
cpdef double net_of(Entry entry, dict shared) except? -1
cpdef double lone_net_of(Entry entry) except? -1
cpdef Entry entry_in(list[Entry] row, channel)
cdef double _best_rival(list[Entry] row, Entry own, dict shared) except? -1
@cython.locals(e=Entry)
cpdef bint is_close(list[Entry] row) except -1
cdef double _worth(Entry entry) except? -1
@cython.locals(margin=double, bits=double)
cdef _best_shown(list[list[Entry]] table, dict shared, set tried)
cdef _better_kin(list[list[Entry]] table, channel)
@cython.locals(lead=double)
cdef double _lead_of(list[list[Entry]] table, kin, channel) except? -1
@cython.locals(margin=double)
cdef tuple _price_by_share(list[list[Entry]] table, dict shared, channel)
@cython.locals(count=Int, best=Int, gain=double)
cdef tuple _best_share(list gains, Int size)
@cython.locals(bits=double)
cdef double _price_of_next(Int count, Int size) except? -1
