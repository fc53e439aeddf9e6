from libc.stdint cimport int64_t

ctypedef int64_t Int
ctypedef unsigned long long Key
ctypedef const unsigned char[::1] Bytes
ctypedef const signed char[::1] SignedBytes
ctypedef const unsigned short[::1] Shorts
ctypedef const int[::1] Ints
ctypedef const long long[::1] Longs
ctypedef const unsigned long long[::1] Groups
ctypedef int[::1] Scratch
ctypedef long long[::1] LongScratch
