cimport cython

from scrapy_charset.kernels cimport costs, eights, marks
from scrapy_charset.kernels.buffers cimport (
    Bytes, Groups, Int, Ints, Key, LongScratch, Shorts, SignedBytes
)
from scrapy_charset.kernels.prices cimport Prices

cdef Int MOST_WORDS, MOST_SIGHTINGS, PIECE, LONGEST_PIECE, SOUND_PAIRS
cdef Int LONGEST_NAME, LONGEST_OLD_NAME, INVALID, NOT_SOUGHT
cdef Key ONES, HIGH_BITS

@cython.locals(found=Key, group=Key, ones=Key)
cdef Int next_telling(Groups groups, Int place) except -1 nogil
cdef bint is_telling(Int byte) noexcept nogil
cdef bint is_edge(Int code) noexcept nogil
cpdef Int with_letter_of_name(Int key, Int byte) noexcept nogil


@cython.final
cdef class Scanner:
    cdef Prices prices
    cdef Ints decoders, references
    cdef Shorts symbols
    cdef SignedBytes evidence
    cdef Bytes body, no_body
    cdef Groups no_groups
    cdef LongScratch spans, noted, seen
    cdef readonly list odd_words
    cdef Int width, size, decoder, next, count, seen_count, done, passes, strongest
    cdef readonly bint is_valid, is_complete

    cpdef scan(self, bytes body, Groups groups, Int decoder)
    cpdef Int oddity(self, str text) except? -1
    cdef Int _word_start(self, Int place) except? -1 nogil
    cdef int _pass(self, Groups groups) except? -1 nogil
    @cython.locals(is_odd=bint, is_over=bint)
    cdef Int _run(self, Int place) except? -1 nogil
    cdef inline Int _byte(self, Int place) except? -1 nogil
    @cython.locals(code=Int)
    cdef inline Int _utf8(self, Int place) except? -1 nogil
    cdef inline Int _legacy(self, Int place) except? -1 nogil
    @cython.locals(is_hex=bint)
    cdef Int _reference(self, Int place) except? -1 nogil
    cdef Int _old_name(self, Int start, Int end) except? -1 nogil
    cdef Int _named(self, Int key) except? -1 nogil
    cdef Int _number(self, Int place, Int base, Int most_digits) except? -1 nogil
    @cython.locals(is_gap=bint)
    cdef Int _escape(self, Int place) except? -1 nogil
    @cython.locals(is_word=bint)
    cdef bint _is_mark(self, Int place) except? -1 nogil
    cdef bint _is_in_code(self, Int place, Int step) except? -1 nogil
    cdef inline bint _is_in_word(self, Int byte) except? -1 nogil
    cdef int _note(self, Int start, Int end) except? -1 nogil
