"""One line in ADDONS that turns everything on."""

from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings

from scrapy_charset.components.items import ItemMiddleware, ProvenanceCarrier, ProvenanceKeeper
from scrapy_charset.components.middleware import CharsetMiddleware
from scrapy_charset.components.settings import read_settings

# After decompression (590), and before meta refresh (580) and JSON validation (560).
MIDDLEWARE_PRIORITY = 585
# Nearest the engine, so that it sees each item as the pipelines will.
ITEM_MIDDLEWARE_PRIORITY = 1
# Projects number their pipelines from 0 to 1000.
FIRST_PIPELINE = -1000
LAST_PIPELINE = 1_000_000


class Addon:
    def update_settings(self, settings: BaseSettings) -> None:
        config = read_settings(settings)
        if not config.enabled:
            raise NotConfigured
        register = settings.setdefault_in_component_priority_dict
        register("DOWNLOADER_MIDDLEWARES", CharsetMiddleware, MIDDLEWARE_PRIORITY)
        register("SPIDER_MIDDLEWARES", ItemMiddleware, ITEM_MIDDLEWARE_PRIORITY)
        register("ITEM_PIPELINES", ProvenanceCarrier, FIRST_PIPELINE)
        register("ITEM_PIPELINES", ProvenanceKeeper, LAST_PIPELINE)
        if config.key_fields:
            from scrapy_charset.components.key_pipeline import MatchKeyPipeline  # needs itemadapter

            register("ITEM_PIPELINES", MatchKeyPipeline, FIRST_PIPELINE + 1)
