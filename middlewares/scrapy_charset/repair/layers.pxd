cimport cython

from scrapy_charset.kernels.buffers cimport Int
from scrapy_charset.repair.choice cimport Choice, net_of
from scrapy_charset.repair.entries cimport Entry, Reading
from scrapy_charset.repair.group cimport Context, Group
from scrapy_charset.repair.span cimport Span
from scrapy_charset.repair.table cimport costs_through, reading_of

@cython.locals(losses=Int)
cpdef repair(list[Span] spans, Context context)
cdef _repair_some(list[Span] spans, Context context)
cdef bint _is_lone_letter(Span span) except -1
@cython.locals(spans=list[Span], span=Span, entry=Entry, choice=Choice, is_odd=bint)
cdef _undo_layers(list[Span] odd, list[Span] sound, list[Span] verbatim, Context context)
cdef bint _undo(Span span, Entry entry, double price, options) except -1
cdef bint _is_ruin(Reading reading) except -1
@cython.locals(span=Span)
cdef _undo_verbatim(list[Span] spans, channel, double price)
@cython.locals(is_kept=bint)
cdef _finish(Span span, Context context)
@cython.locals(span=Span)
cdef _find_last_letters(list[Span] spans, Int losses)
