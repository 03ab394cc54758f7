"""Random export requests that reach every field of OTLP."""

import math

from google.protobuf.descriptor import FieldDescriptor as Field

from spanloom.otlp.signals import SIGNALS

VALUES = {
    Field.CPPTYPE_BOOL: [True, False],
    Field.CPPTYPE_ENUM: [0, 1, 2],
    Field.CPPTYPE_INT32: [0, 1, -1, 300, 2**31 - 1, -(2**31)],
    Field.CPPTYPE_UINT32: [0, 1, 257, 2**32 - 1],
    Field.CPPTYPE_INT64: [0, 1, -1, 4096, 2**53 + 1, 2**63 - 1, -(2**63)],
    Field.CPPTYPE_UINT64: [0, 1, 1798873905803256293, 2**64 - 1],
    Field.CPPTYPE_DOUBLE: [0.0, 1.0, -2.5, 1e300, 5e-324, math.inf, -math.inf, math.nan],
    Field.CPPTYPE_STRING: ["", "a", "ab", "null", "12", 'é"\\\n\0😀', "x" * 127, "y" * 128],
}


def random_request(signal, rng, most=2):
    request = SIGNALS[signal].request()
    _fill(request, rng, most, 0)
    return request


def _fill(message, rng, most, depth):
    message.SetInParent()
    fields = [
        field for field in message.DESCRIPTOR.fields if not field.name.endswith("_strindex")
    ]  # profiles'
    for field in rng.sample(fields, len(fields)):
        needed = depth < 3 or (field.name, message.DESCRIPTOR.name) == ("value", "KeyValue")
        if not needed and (rng.random() < 0.4 or depth > 11):
            continue
        for _ in range(rng.randint(1, most) if field.is_repeated else 1):
            holder = getattr(message, field.name)
            if field.message_type:
                _fill(holder.add() if field.is_repeated else holder, rng, most, depth + 1)
            elif field.is_repeated:
                holder.append(_value(field, rng))
            else:
                setattr(message, field.name, _value(field, rng))


def _value(field, rng):
    if field.type == Field.TYPE_BYTES:
        return rng.randbytes(16 if field.name == "trace_id" else 8)
    return rng.choice(VALUES[field.cpp_type])
