cimport cython

from scrapy_charset.kernels.buffers cimport Int


@cython.final
@cython.no_gc
cdef class Prose:
    cdef readonly str text
    cdef Int oddity
    cdef object escaped
    cdef bint has_escapes, is_all_escaped


@cython.final
@cython.no_gc
cdef class Reading:
    cdef readonly object channel
    cdef readonly str text
    cdef list parts
    cdef Int inferred
    cdef bint is_whole


@cython.final
@cython.no_gc
cdef class Entry:
    cdef readonly object channel
    cdef readonly double gain, evidence
    cdef readonly Int digest
    cdef Reading reading
