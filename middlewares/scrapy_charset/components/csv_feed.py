"""Scrapy's CSV exporter, with provenance in columns that a spreadsheet can filter."""

from collections.abc import Mapping
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter

from scrapy_charset.components.items import DECLARED_FIELD, is_record
from scrapy_charset.components.settings import read_settings
from scrapy_charset.provenance import COLUMNS, as_columns
from scrapy_charset.safe_text import spreadsheet_cell


class CsvExporter(CsvItemExporter):
    """The field `origin` becomes `origin_status`, `origin_encoding` and so on."""

    _named: str | None = None
    _has_rows = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, *arguments: Any, **options: Any) -> Self:
        exporter = cls(*arguments, **options)
        exporter._named = read_settings(crawler.settings).item_field
        return exporter

    def export_item(self, item: Any) -> None:
        adapter = ItemAdapter(item)
        names = list(adapter.field_names())
        if isinstance(item, dict) and self._named and self._named not in item:
            names.append(self._named)  # an item from start() has none, and may set the header
        flat = [name for name in names if self._holds_provenance(adapter, name)]
        if not self._has_rows:
            self._has_rows = True
            self._widen_listed_fields(flat)
        super().export_item(self._row(adapter, flat) if flat else item)

    def _row(self, adapter: ItemAdapter, flat: list[str]) -> dict[str, Any]:
        row: dict[str, Any] = {}
        for name in dict.fromkeys([*adapter.field_names(), *adapter, *flat]):
            if name in flat:
                cells = as_columns(adapter[name]) if adapter.get(name) else {}
                row |= {f"{name}_{key}": spreadsheet_cell(cells.get(key)) for key in COLUMNS}
            elif name in adapter:
                row[name] = self.serialize_field(adapter.get_field_meta(name), name, adapter[name])
            else:
                row[name] = ""
        return row

    def _holds_provenance(self, adapter: ItemAdapter, name: str) -> bool:
        """A field with a serializer, or with data of the user's own, is left to Scrapy."""
        return (
            name in (self._named, DECLARED_FIELD)
            and "serializer" not in adapter.get_field_meta(name)
            and (adapter.get(name) is None or is_record(adapter[name]))
        )

    def _widen_listed_fields(self, flat: list[str]) -> None:
        listed = self.fields_to_export
        if listed and any(name in listed for name in flat):
            headings = listed if isinstance(listed, Mapping) else {name: name for name in listed}
            self.fields_to_export = {
                name + ending: heading + ending
                for name, heading in headings.items()
                for ending in ([f"_{key}" for key in COLUMNS] if name in flat else [""])
            }
