cimport cython

from scrapy_charset.kernels.buffers cimport Bytes, Groups, Int, Key

cdef Key ONES, HIGH_BITS

cdef Int first_of(Key places) noexcept nogil
@cython.locals(found=Key)
cdef Int next_high(Bytes body, Groups groups, Int place, Int end) except -1 nogil
