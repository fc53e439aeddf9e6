"""The scrapy-charset command."""
