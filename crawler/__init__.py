"""A small model project that uses scrapy-charset. It is not part of the wheel."""
