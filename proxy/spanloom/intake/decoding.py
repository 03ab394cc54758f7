"""Parses a request, without letting one badly encoded string cost all the others."""

from typing import Any

from google.protobuf.message import DecodeError

from spanloom.intake import views
from spanloom.intake.storable import Tally
from spanloom.otlp.signals import Signal


def decode(signal: Signal, body: bytes, repairs: Tally) -> tuple[Any, bytes]:
    """The request and its bytes, which are new only if a string was not UTF-8."""
    try:
        return signal.request.FromString(body), body
    except DecodeError:
        request = views.lenient(signal).FromString(body)
    _mend_strings(request, signal.request.DESCRIPTOR, repairs)
    body = request.SerializeToString()
    return signal.request.FromString(body), body


def _mend_strings(message: Any, descriptor: Any, repairs: Tally) -> None:
    for field, value in message.ListFields():
        declared = descriptor.fields_by_number[field.number]
        if declared.message_type:
            for child in value if field.is_repeated else (value,):
                _mend_strings(child, declared.message_type, repairs)
        elif declared.type == declared.TYPE_STRING and not field.is_repeated:
            mended = value.decode(errors="replace").encode()
            if mended != value:
                setattr(message, field.name, mended)
                repairs["invalid_utf8"] += 1
