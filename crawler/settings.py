BOT_NAME = "crawler"
SPIDER_MODULES = ["crawler.spiders"]

# The one line.
ADDONS = {"scrapy_charset.Addon": 100}

# The rest is optional.
CHARSET_AUDIT = "build/audit.db"
CHARSET_KEY_FIELDS = ["title"]
CHARSET_ALIASES = {"our-cms-default": "windows-1251"}
ITEM_PIPELINES = {"crawler.pipelines.ReviewPipeline": 300}

ROBOTSTXT_OBEY = True
FEED_EXPORT_ENCODING = "utf-8"

# The demo stays on loopback and opens no port of its own.
COOKIES_ENABLED = False
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
