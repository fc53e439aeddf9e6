"""Find the true charset of a page, repair what can be recovered, and record why."""

from scrapy_charset.options import Options
from scrapy_charset.provenance import Finding, Provenance, Source, Status
from scrapy_charset.resolution import Resolution, resolve
