cimport cython

from scrapy_charset.kernels cimport costs
from scrapy_charset.kernels.buffers cimport Bytes, Int, Ints, LongScratch, Scratch
from scrapy_charset.kernels.costs cimport Pricer
from scrapy_charset.kernels.lattice cimport Lattice
from scrapy_charset.kernels.prices cimport Prices
from scrapy_charset.kernels.reading cimport Reader
from scrapy_charset.kernels.words cimport Words

cdef Int CROWD, FIRST_WORDS, STRIDE


@cython.final
cdef class Race:
    cdef Lattice lattice
    cdef Reader reader
    cdef readonly Words words
    cdef Pricer pricer
    cdef Prices prices
    cdef Ints ways
    cdef Scratch alive, losses, word_costs, word_limits, is_upheld
    cdef LongScratch digests
    cdef Int count, turn, high_bytes, price, digest, start, end
    cdef bint after_english, before_english, is_mostly_utf8, is_amount

    @cython.locals(entrant=Int, index=Int)
    cpdef list run(self, Ints priors, Bytes trusted)
    @cython.locals(is_crowded=bint)
    cdef int _load_telling(self, Int turn) except? -1 nogil
    cdef int load(self, Int start, Int end, Int longest) except? -1 nogil
    cdef bint _is_digit(self, Int place) except? -1 nogil
    cdef bint _is_gap_to_latin(self, Int gap, Int letter) except? -1 nogil
    cdef int _read_in_all(self, Ints priors, Bytes trusted) except? -1 nogil
    cdef Int _usual(self) except? -1 nogil
    cdef int _drop(self, Ints priors) except? -1 nogil
    cdef Int cost(self, Int entrant, bint is_trusted, Int bound) except? -1 nogil
    cdef Int cost_as_utf8(self, Int decoder, bint has_strays, bint is_trusted, Int bound) except? -1 nogil
    cdef Int _cost_of_mojibake(self, Int row, Int bound) except? -1 nogil
    cdef Int _cost_of_cells(self, Int row, bint is_trusted, Int bound) except? -1 nogil
    cdef bint _has_new_letter(self, Int first, Int last) except? -1 nogil
    cpdef misfit(self, Int entrant, Int most_words)
