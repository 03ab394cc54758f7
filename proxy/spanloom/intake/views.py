"""Other ways to read a request's bytes, made by rewriting OTLP's own descriptors."""

from collections.abc import Callable
from functools import cache
from typing import Any

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from spanloom.otlp.signals import SIGNALS, Signal

_ITEM_FIELDS = {signal.items for signal in SIGNALS.values()}
_VALUES_TO_CHECK = ("bytes_value", "double_value")


def _view(descriptor: Any, rewrite: Callable[[Any], None]) -> Any:
    """The class of a message after `rewrite` has had each message type that it depends on."""
    pool, added = descriptor_pool.DescriptorPool(), set()

    def add(file: Any) -> None:
        if file.name in added:
            return
        added.add(file.name)
        for dependency in file.dependencies:
            add(dependency)
        proto = FileDescriptorProto.FromString(file.serialized_pb)
        messages = list(proto.message_type)
        for message in messages:
            messages.extend(message.nested_type)
            rewrite(message)
        pool.Add(proto)

    add(descriptor.file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(descriptor.full_name))


@cache
def skeleton(signal: Signal) -> Any:
    """The request, with each item left as its bytes."""

    def rewrite(message: Any) -> None:
        for field in message.field:
            if field.name in _ITEM_FIELDS:
                field.type = Field.TYPE_BYTES
                field.ClearField("type_name")

    return _view(signal.request.DESCRIPTOR, rewrite)


@cache
def columns(signal: Signal, whole_request: bool) -> Any:
    """An item, or the request, with every message singular and every string repeated.

    Protobuf merges the occurrences of a singular message, so parsing many items' bytes as one gathers all
    their keys and texts into a few lists, in C. Unlike a map, it cannot skip an attribute.
    """

    def rewrite(message: Any) -> None:
        del message.oneof_decl[:]
        for field in message.field:
            field.ClearField("oneof_index")
            field.ClearField("proto3_optional")
            if field.type == Field.TYPE_MESSAGE:
                field.label = Field.LABEL_OPTIONAL
            elif field.type == Field.TYPE_STRING or field.name in _VALUES_TO_CHECK:
                field.label = Field.LABEL_REPEATED

    descriptor = signal.request.DESCRIPTOR
    for name in () if whole_request else (signal.resources, signal.scopes, signal.items):
        descriptor = descriptor.fields_by_name[name].message_type
    return _view(descriptor, rewrite)


@cache
def lenient(signal: Signal) -> Any:
    """The request, with its strings as bytes, so that it parses even where they are not UTF-8."""

    def rewrite(message: Any) -> None:
        for field in message.field:
            if field.type == Field.TYPE_STRING:
                field.type = Field.TYPE_BYTES

    return _view(signal.request.DESCRIPTOR, rewrite)
