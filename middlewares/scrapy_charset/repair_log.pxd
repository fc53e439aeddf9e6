cimport cython

cdef Py_ssize_t BLOCK


@cython.final
cdef class RepairLog:
    cdef dict _spans, _examples

    cpdef note(self, step, encoding, misread_as, spans, str before, str after)


cpdef tuple first_difference(str before, str after)
cdef str _example(str shared, str own)
cpdef Py_ssize_t shared_length(str one, str other) except -1
