"""Writes a protobuf message in the other ways that its descriptor and the wire format allow."""

import struct

from google.protobuf.descriptor import FieldDescriptor as Field

VARINT, FIXED64, DELIMITED, FIXED32 = 0, 1, 2, 5
TEXTS = Field.TYPE_STRING, Field.TYPE_BYTES


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def record(number, wire_type, payload):
    length = varint(len(payload)) if wire_type == DELIMITED else b""
    return varint(number << 3 | wire_type) + length + payload


def encode_scalar(field, value):
    if field.type in TEXTS:
        return DELIMITED, value.encode() if isinstance(value, str) else value
    if field.type == Field.TYPE_FLOAT:
        return FIXED32, struct.pack("<f", value)
    if field.type == Field.TYPE_DOUBLE:
        return FIXED64, struct.pack("<d", value)
    return VARINT, varint(value)


def decoy(field):
    """A value that a later one must replace."""
    if field.message_type:
        return record(field.number, DELIMITED, b"")
    return record(field.number, *encode_scalar(field, "decoy" if field.type in TEXTS else 1))


def encode_repeated(field, values, rng):
    if field.message_type and field.message_type.GetOptions().map_entry:
        entries = [values.GetEntryClass()(key=key, value=values[key]) for key in values]
        values = [type(entry)(key=entry.key) for entry in entries] + entries
    if field.message_type:
        return [record(field.number, DELIMITED, scramble(value, rng)) for value in values]
    records, pending = [], [encode_scalar(field, value) for value in values]
    while pending:
        if field.type in TEXTS or rng.integers(2):
            records.append(record(field.number, *pending.pop(0)))
        else:
            count = rng.integers(4)
            records.append(record(field.number, DELIMITED, b"".join(p for _, p in pending[:count])))
            del pending[:count]
    return records


def encode_single(field, value, rng):
    rivals = field.containing_oneof.fields if field.containing_oneof else []
    records = [decoy(rival) for rival in rivals if rival != field and rng.integers(2)]
    if not field.message_type:
        return [*records, decoy(field), record(field.number, *encode_scalar(field, value))]
    parts = encode_fields(value, rng)
    cut = rng.integers(len(parts) + 1)
    halves = parts[:cut], parts[cut:]
    return records + [record(field.number, DELIMITED, b"".join(half)) for half in halves]


def encode_fields(message, rng):
    queues = [
        (encode_repeated if field.label == Field.LABEL_REPEATED else encode_single)(
            field, value, rng
        )
        for field, value in message.ListFields()
    ]
    # A map's entry has no room for unknown fields.
    if not message.DESCRIPTOR.GetOptions().map_entry:
        unknown = (VARINT, b"\1"), (FIXED64, bytes(8)), (DELIMITED, b"\xff"), (FIXED32, bytes(4))
        queues.append([record(1000, *unknown[rng.integers(4)])])
    turns = rng.permutation([index for index, queue in enumerate(queues) for _ in queue])
    return [queues[index].pop(0) for index in turns]


def scramble(message, rng):
    """Interleaves fields, packs numbers or not, splits messages, and adds values to be ignored."""
    return b"".join(encode_fields(message, rng))


def equivalents(message, rng, count):
    """Encodings that protobuf itself reads as `message`."""
    for _ in range(count):
        content = scramble(message, rng)
        parsed = type(message).FromString(content)
        parsed.DiscardUnknownFields()
        assert parsed == message
        yield content
