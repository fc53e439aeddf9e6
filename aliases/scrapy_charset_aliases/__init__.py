"""Read charset labels as sites really write them."""

from scrapy_charset_aliases.names import encoding_named
from scrapy_charset_aliases.rules import Mending, Rule, mend, squash

__all__ = ["Mending", "Rule", "encoding_named", "mend", "squash"]
