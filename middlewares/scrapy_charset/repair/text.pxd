from scrapy_charset.repair.batch cimport FieldBatch, Damaged, rewritten
from scrapy_charset.repair.group cimport Context
from scrapy_charset.repair.screening cimport oddity_of
from scrapy_charset.repair.tally cimport Tally

cpdef check_language(language)
cpdef repair_prose(str text, form, language, options, bint may_change=*)
cdef bint _may_change_again(str text, result, form) except -1
cdef _one_pass(str text, form, Context context, earlier)
