cimport cython

from scrapy_charset.kernels cimport costs
from scrapy_charset.kernels.buffers cimport Int, Ints, Scratch
from scrapy_charset.kernels.costs cimport Pricer
from scrapy_charset.kernels.prices cimport Prices
from scrapy_charset.kernels.reading cimport Reader

cdef Int NOT_YET, FEW_CHARACTERS, CONTEXT_WORDS


@cython.final
cdef class Wording:
    cdef Reader reader
    cdef Pricer pricer
    cdef Prices prices
    cdef Ints family_scripts
    cdef Scratch word_starts, word_scripts, word_entries, word_costs, totals
    cdef Int families, length, words, context, last_odd
    cdef bint is_sparse

    cdef int load(self) except? -1 nogil
    cdef Int as_it_is(self, Int word, Int family) except? -1 nogil
    cdef Int family_of_context(self) except? -1 nogil
    cdef bint _is_ascii(self, Int word) except? -1 nogil
    cdef Int _total(self, Int family) except? -1 nogil
    cdef Int behind(self, Int family) except? -1 nogil
