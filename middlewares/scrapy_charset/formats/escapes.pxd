cimport cython

from scrapy_charset.kernels.buffers cimport Int

cpdef list pieces_of(str raw, syntax)
cdef list _read(list pieces, syntax)
@cython.locals(end=Int)
cpdef list escaped_places(list[str] pieces)
