cimport cython

from scrapy_charset.kernels cimport costs
from scrapy_charset.kernels.buffers cimport Int, Ints, Scratch
from scrapy_charset.kernels.costs cimport Pricer
from scrapy_charset.kernels.prices cimport Prices
from scrapy_charset.kernels.reading cimport Reader

cdef Int MOST_OPTIONS, AS_SEEN

cdef Int tails_after(Int lead) noexcept nogil
cdef bint is_tail(Int value) noexcept nogil
cdef bint is_spelled_so(Int code, Int tails) noexcept nogil


@cython.final
cdef class Lattice:
    cdef readonly Reader reader
    cdef Pricer pricer
    cdef Prices prices
    cdef Ints wears, commonest
    cdef Scratch arcs, option_cells, option_ends, option_prices, option_ranks
    cdef Int options, arc, arc_end, tails, allowed, wear, twins, possible, end, inferred, dearest
    cdef Int family, pairs, first_twin, whole, strays, broken, lead
    cdef bint has_other_case

    cdef Int survey(self, Int wear, Int twins) except? -1 nogil
    cdef inline bint _may_be_tail(self, Int value) except? -1 nogil
    cdef int begin(self, Int wear, Int twins, Int family) except? -1 nogil
    cdef Int read(self, Int start, Int end, Int bound, Int patience) except? -1 nogil
    cdef Int _read_exact(self, Int place) except? -1 nogil
    @cython.locals(follows_letter=bint, is_word=bint, is_last=bint)
    cdef Int _look_alike(self, Int place, Int stop, Int cell) except? -1 nogil
    cdef inline Int _as_seen(self, Int place) except? -1 nogil
    cdef inline Int _twin(self, Int value) except? -1 nogil
    cdef int _gather(self, Int place) except? -1 nogil
    cdef int _from_lead(self, Int lead, Int place, Int price) except? -1 nogil
    cdef int _from_worn_lead(self, Int place) except? -1 nogil
    cdef int _from_tails(self, Int code, Int missing, Int place, Int price, Int flags) except? -1 nogil
    @cython.locals(may_be_dropped=bint)
    cdef int _from_worn_tail(self, Int code, Int missing, Int place, Int price, Int flags) except? -1 nogil
    @cython.locals(is_second=bint)
    cdef int _from_record(
        self, Int row, Int code, Int missing, Int place, Int price, Int flags
    ) except? -1 nogil
    cdef inline bint _may_be_lead(self, Int place) except? -1 nogil
    cdef inline bint _is_tail_for(self, Int row, Int place) except? -1 nogil
    cdef inline Int _first_record(self, Int place, Int is_seen) except? -1 nogil
    cdef inline Int _after_mark(self, Int row, Int place) except? -1 nogil
    @cython.locals(is_better=bint, is_marked=bint, is_cut=bint, is_unpaired=bint)
    cdef int _offer_stand_in(self, Int place) except? -1 nogil
    cdef int _offer(self, Int cell, Int end, Int price) except? -1 nogil
    cdef int _insert(self, Int cell, Int end, Int price, Int rank) except? -1 nogil
    cdef inline bint _is_latin(self, Int place) except? -1 nogil
    @cython.locals(is_kept=bint)
    cdef Int _least_price(self) except? -1 nogil
    cdef int _write(self, Int option, Int flags) except? -1 nogil
    @cython.locals(is_sure=bint)
    cdef Int _settle(self, Int place, Int start) except? -1 nogil
    cdef bint _closes(self, Int cell, Int place) except? -1 nogil
    cdef Int _reach(self, Int place, Int limit, Int step) except? -1 nogil
    cdef int _join(self, Int start) except? -1 nogil
