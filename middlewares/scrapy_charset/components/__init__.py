"""The Scrapy side: the add-on, the middlewares and the pipelines."""
