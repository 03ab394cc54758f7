"""OTLP's attribute values as Python's."""

from collections.abc import Iterable
from typing import Any


def plain(value: Any) -> Any:
    """An `AnyValue` as a str, bool, int, float, list or dict; None for bytes and for no value."""
    kind = value.WhichOneof("value")
    if kind == "array_value":
        items = (element.double_value or plain(element) for element in value.array_value.values[:])
        return [item for item in items if item is not None]
    if kind == "kvlist_value":
        return plain_map(value.kvlist_value.values)
    if kind in ("string_value", "int_value", "bool_value", "double_value"):
        return getattr(value, kind)
    return None


def plain_map(pairs: Iterable[Any]) -> dict[str, Any]:
    return {
        pair.key: item
        for pair in pairs
        if (item := (value := pair.value).string_value or plain(value)) is not None
    }
