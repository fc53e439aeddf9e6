"""Write a field of any kind of item, without ever raising for one that lacks it."""

from typing import Any

from itemadapter import ItemAdapter, is_item


def can_hold(item: Any, field: str) -> bool:
    """Whether the item's class declares the field, or takes any field as a dict does."""
    if isinstance(item, dict):
        return True
    return is_item(item) and field in (ItemAdapter.get_field_names_from_class(type(item)) or ())


def get_field(item: Any, field: str) -> Any:
    return ItemAdapter(item).get(field)


def set_field(item: Any, field: str, value: Any) -> None:
    try:
        ItemAdapter(item)[field] = value
    except (AttributeError, TypeError, ValueError):  # a frozen dataclass, attrs class or model
        object.__setattr__(item, field, value)
