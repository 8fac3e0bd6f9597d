"""Avro and Protobuf schemas for the backlog's records, and Confluent's serializers for them."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

FEATURES = 20
NAMES = [*(f"f{n}" for n in range(FEATURES)), "label"]
TYPES = {"at": "string", **dict.fromkeys(NAMES, "double"), "label": "boolean"}
AVRO = {
    "type": "record",
    "name": "Sample",
    "fields": [{"name": name, "type": kind} for name, kind in TYPES.items()],
}


def protobuf_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="sample.proto", syntax="proto3")
    fields, kinds = file.message_type.add(name="Sample").field, descriptor_pb2.FieldDescriptorProto
    codes = {"string": kinds.TYPE_STRING, "double": kinds.TYPE_DOUBLE, "boolean": kinds.TYPE_BOOL}
    for number, (name, kind) in enumerate(TYPES.items(), 1):
        fields.add(name=name, number=number, type=codes[kind], label=kinds.LABEL_OPTIONAL)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Sample"))


def serialized(form: str, records: Sequence[dict[str, Any]], registry: str) -> list[bytes]:
    """The records in Confluent's framing. `form` is Avro or Protobuf."""
    client = SchemaRegistryClient({"url": registry})
    context = SerializationContext(form, MessageField.VALUE)
    write: Callable[..., Any]
    if form == "Avro":
        write = AvroSerializer(client, json.dumps(AVRO))
        return [write(record, context) for record in records]
    kind = protobuf_class()
    write = ProtobufSerializer(kind, client)
    return [write(kind(**record), context) for record in records]
