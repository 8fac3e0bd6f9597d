"""The same payments in each format, as Confluent's serializers and Kafka Connect write them."""

import base64
import datetime
import json
import random
import subprocess
import sys
import uuid
from decimal import Decimal
from pathlib import Path

import confluent_kafka.schema_registry as confluent
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

START = datetime.datetime(2026, 3, 1, tzinfo=datetime.UTC)
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)

SHOP = {
    "type": "record",
    "name": "shops.Shop",
    "fields": [
        {
            "name": "region",
            "type": {"type": "enum", "name": "Region", "symbols": ["NORTH", "SOUTH"]},
        },
        {"name": "tills", "type": "int"},
    ],
}
AVRO_FIELDS = {
    "order": {"type": "string", "logicalType": "uuid"},
    "at": {"type": "long", "logicalType": "timestamp-millis"},
    "amount": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
    "risk": ["null", "double"],
    "shop": "shops.Shop",
    "tags": {"type": "array", "items": "string"},
    "label": "boolean",
}
PROTO = {
    "shops/shop.proto": """
        syntax = "proto3";
        package shops;
        enum Region { NORTH = 0; SOUTH = 1; }
        message Shop { Region region = 1; int32 tills = 2; }
    """,
    "payment.proto": """
        syntax = "proto3";
        package pay;
        import "google/protobuf/timestamp.proto";
        import "confluent/types/decimal.proto";
        import "shops/shop.proto";
        message Other { string note = 1; }
        message Events {
          message Refund {}
          message Payment {
            string order = 1;
            google.protobuf.Timestamp at = 2;
            confluent.type.Decimal amount = 3;
            optional double risk = 4;
            shops.Shop shop = 5;
            repeated string tags = 6;
            bool label = 7;
            // MORE
          }
        }
    """,
    "confluent/types/decimal.proto": """
        syntax = "proto3";
        package confluent.type;
        message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }
    """,
}


def payments(count, seed=0):
    """Typed values, with zeros and gaps. The second half has a further field, `age`."""
    rng = random.Random(seed)
    for n in range(count):
        amount, risk = Decimal(rng.randrange(-500, 30_000)).scaleb(-2), rng.choice([None, 0.0, 0.7])
        shop = {"region": rng.choice(["NORTH", "SOUTH"]), "tills": rng.randrange(3)}
        yield {
            "order": uuid.UUID(int=rng.getrandbits(128)),
            "at": START + datetime.timedelta(milliseconds=n * 654_321),
            "amount": amount,
            "risk": risk,
            "shop": shop,
            "tags": rng.sample(["web", "gift", "new"], rng.randrange(3)),
            "label": float(amount) / 100 + (risk or 0) + (shop["region"] == "SOUTH") > 2.2,
        } | ({"age": rng.randrange(90)} if n >= count // 2 else {})


def as_json(payment):
    order, at, amount = payment["order"], payment["at"], payment["amount"]
    return payment | {"order": str(order), "at": at.isoformat(), "amount": float(amount)}


def avro_schema(fields, name="Payment"):
    fields = [{"name": field, "type": kind} for field, kind in fields.items()]
    return json.dumps({"type": "record", "name": name, "fields": fields})


def unscaled(amount):
    return int(amount.scaleb(2)).to_bytes(3, signed=True)


def write_protos(folder, sources):
    for name, source in sources.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(source)


def compiled(folder, sources, main):
    """The descriptor set that protoc makes of `main`, as a file."""
    write_protos(folder, sources)
    command = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--include_imports", "-oset.binpb"]
    subprocess.run([*command, main], cwd=folder, check=True)
    return Path(folder, "set.binpb")


def message_class(descriptors, name):
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(descriptors.read_bytes()).file:
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def as_protobuf(kind, payment):
    amount = {"value": unscaled(payment["amount"]), "precision": 9, "scale": 2}
    return kind(**payment | {"order": str(payment["order"]), "amount": amount})


def in_connects_envelope(payment):
    fields = [
        {"field": "order", "type": "string"},
        {"field": "at", "type": "int64", "name": "org.apache.kafka.connect.data.Timestamp"},
        {
            "field": "amount",
            "type": "bytes",
            "name": "org.apache.kafka.connect.data.Decimal",
            "parameters": {"scale": "2"},
        },
        {"field": "risk", "type": "double", "optional": True},
        {
            "field": "shop",
            "type": "struct",
            "fields": [{"field": "region", "type": "string"}, {"field": "tills", "type": "int32"}],
        },
        {"field": "tags", "type": "array", "items": {"type": "string"}},
        {"field": "label", "type": "boolean"},
        *([{"field": "age", "type": "int32"}] if "age" in payment else []),
    ]
    payload = as_json(payment) | {
        "at": (payment["at"] - EPOCH) // datetime.timedelta(milliseconds=1),
        "amount": base64.b64encode(unscaled(payment["amount"])).decode(),
    }
    return {"schema": {"type": "struct", "fields": fields}, "payload": payload}


class Writers:
    """Each method gives the values of some payments, and fills `headers` with each one's."""

    def __init__(self, registry, folder, in_headers=False):
        self.client = confluent.SchemaRegistryClient({"url": registry.url})
        self.headers = []
        self._folder = folder
        serializer = confluent.header_schema_id_serializer
        self._config = {"schema.id.serializer": serializer} if in_headers else {}

    def json(self, payments):
        return [json.dumps(as_json(payment)).encode() for payment in payments]

    def connect(self, payments):
        return [json.dumps(in_connects_envelope(payment)).encode() for payment in payments]

    def json_schema(self, payments):
        schema = json.dumps({"title": "Payment", "type": "object", "required": ["amount"]})
        serializer = JSONSerializer(schema, self.client, conf=self._config)
        return [self._serialized(serializer, as_json(payment)) for payment in payments]

    def avro(self, payments):
        self.client.register_schema("shop", confluent.Schema(json.dumps(SHOP), "AVRO"))
        references = [confluent.SchemaReference("shops.Shop", "shop", 1)]
        old, new = (
            AvroSerializer(
                self.client,
                confluent.Schema(avro_schema(fields), "AVRO", references),
                conf=self._config,
            )
            for fields in (AVRO_FIELDS, AVRO_FIELDS | {"age": "int"})
        )
        return [self._serialized(new if "age" in one else old, one) for one in payments]

    def protobuf(self, payments):
        writers = []
        for more in ("", "int32 age = 8;"):
            sources = {name: text.replace("// MORE", more) for name, text in PROTO.items()}
            kind = message_class(
                compiled(self._folder, sources, "payment.proto"), "pay.Events.Payment"
            )
            writers.append((kind, ProtobufSerializer(kind, self.client, self._config)))
        chosen = ((*writers["age" in payment], payment) for payment in payments)
        return [self._serialized(write, as_protobuf(kind, one)) for kind, write, one in chosen]

    def _serialized(self, serializer, value):
        self.headers.append([])
        return serializer(value, SerializationContext("t", MessageField.VALUE, self.headers[-1]))
