"""One line in ADDONS that turns everything on."""

from operator import itemgetter

from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings

from scrapy_charset.components.items import ItemMiddleware, checkpoint_path
from scrapy_charset.components.middleware import CharsetMiddleware
from scrapy_charset.components.settings import SettingError, read_settings

# After decompression (590), and before meta refresh (580) and JSON validation (560).
MIDDLEWARE_PRIORITY = 585
# Nearest the engine, so that it sees each item as the pipelines will.
ITEM_MIDDLEWARE_PRIORITY = 1
# Projects number their pipelines from 0 to 1000.
FIRST_PIPELINE = -1000
LAST_PIPELINE = 1_000_000
# Room for a checkpoint between two pipelines, whatever their numbers.
GAP = 1e-6
STOCK_CSV_EXPORTER = "scrapy.exporters.CsvItemExporter"
CSV_EXPORTER = "scrapy_charset.components.csv_feed.CsvExporter"


class Addon:
    def update_settings(self, settings: BaseSettings) -> None:
        config = read_settings(settings)
        if not config.enabled:
            raise NotConfigured
        if config.audit:
            from scrapy_charset.audit.store.location import open_store
            from scrapy_charset.audit.store.records import StoreError

            try:  # Scrapy 2.13 hides an error that a downloader middleware raises at its start
                open_store(config.audit)
            except StoreError as error:
                raise SettingError("CHARSET_AUDIT", error) from None
        register = settings.setdefault_in_component_priority_dict
        register("DOWNLOADER_MIDDLEWARES", CharsetMiddleware, MIDDLEWARE_PRIORITY)
        register("SPIDER_MIDDLEWARES", ItemMiddleware, ITEM_MIDDLEWARE_PRIORITY)
        if config.key_fields:
            from scrapy_charset.components.key_pipeline import MatchKeyPipeline  # needs itemadapter

            register("ITEM_PIPELINES", MatchKeyPipeline, FIRST_PIPELINE + 1)
        if settings.getwithbase("FEED_EXPORTERS").get("csv") == STOCK_CSV_EXPORTER:
            settings["FEED_EXPORTERS"].set("csv", CSV_EXPORTER, "addon")
        _add_checkpoints(settings)


def _add_checkpoints(settings: BaseSettings) -> None:
    """One before all the pipelines, one between each two, and one after them all."""
    pipelines = settings["ITEM_PIPELINES"]
    enabled = [
        (name, number)
        for name, number in settings.getwithbase("ITEM_PIPELINES").items()
        if isinstance(number, int | float)
    ]
    enabled.sort(key=itemgetter(1))
    places: list[float] = [min([FIRST_PIPELINE, *(number - 1 for _, number in enabled)])]
    for name, number in enabled:
        if number <= places[-1]:  # pipelines that share a number move apart, in the same order
            number = places[-1] + GAP
            pipelines.set(name, number, pipelines.getpriority(name) or "addon")
        places.append(number + GAP)
    # Another add-on may yet add a pipeline, so the last checkpoint goes to the very end.
    if enabled:
        places.pop()
    places.append(max(LAST_PIPELINE, *(number + 1 for _, number in enabled), 0))
    for stage, place in enumerate(places):
        pipelines.set(checkpoint_path(stage), place, "addon")
