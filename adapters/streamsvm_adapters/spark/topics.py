"""Kafka topics on Spark. The offsets are in the state, in the form in which `consume` has them."""

import json
import shutil
from contextlib import closing

from pyspark.sql import DataFrame, SparkSession

from streamsvm.errors import SettingsError
from streamsvm.protocols import Position
from streamsvm.run.resuming import StateFolder
from streamsvm_adapters.access import secret
from streamsvm_adapters.kafka.client.cluster import Cluster
from streamsvm_adapters.kafka.options import ConnectionSettings, ReadingSettings
from streamsvm_adapters.kafka.reader import TopicReader
from streamsvm_adapters.messages.message import VALUE_SCHEMA_HEADER
from streamsvm_adapters.registry.supply import SchemaSupply
from streamsvm_adapters.spark.partition import Layout
from streamsvm_adapters.spark.query import Query

_LAYOUT = Layout("value", {name: name for name in ("topic", "partition", "offset")})
_HEADER = f"get(filter(headers, one -> one.key = '{VALUE_SCHEMA_HEADER.decode()}'), 0).value"
_FRAMED_VALUE = f"concat(coalesce({_HEADER}, X''), value) AS value"
_SECURITY = "org.apache.kafka.common.security"


class TopicQuery(Query):
    """Each start is a new query from the state's offsets, so Spark's checkpoint is never read."""

    def __init__(
        self,
        spark: SparkSession,
        reading: ReadingSettings,
        folder: StateFolder,
        until_end: bool,
        most: int,
        supply: SchemaSupply,
    ) -> None:
        super().__init__(_LAYOUT, folder, until_end, "kafka")
        self._spark, self._reading, self._most = spark, reading, most
        self._supply = supply

    def _resume(self, position: Position) -> DataFrame:
        with closing(TopicReader(Cluster(self._reading), self._reading, until_end=True)) as reader:
            reader.open(position)  # which stops at deleted records and re-created topics
            self._position = reader.handed_out()
        if self._checkpoint.exists():
            shutil.rmtree(self._checkpoint)
        topics = {name: self._position["topics"][name] for name in self._reading.topics}
        starts = {name: dict(enumerate(topic["offsets"])) for name, topic in topics.items()}
        options = {f"kafka.{name}": value for name, value in _consumer(self._reading).items()}
        framed = bool(self._reading.schema_registry)
        return self._spark.readStream.load(
            format="kafka",
            subscribe=",".join(topics),
            startingOffsets=json.dumps(starts),
            maxOffsetsPerTrigger=self._most,
            minPartitions=self._spark.sparkContext.defaultParallelism,
            includeHeaders=framed,
            **options,
        ).selectExpr(_FRAMED_VALUE if framed else "value", *_LAYOUT.place)

    def _after(self, number: int, offsets: bytes) -> Position:
        source = offsets.splitlines()[-1]
        topics = dict(self._position["topics"])
        for name, ends in json.loads(source[source.index(b"{") :]).items():
            topics[name] = topics[name] | {"offsets": [ends[str(n)] for n in range(len(ends))]}
        return self._position | {"topics": topics}

    def _lag(self) -> dict[tuple[str, int], int]:
        """By the topics' ends as Spark last reported them."""
        progress = self._query and self._query.lastProgress
        ends = json.loads(progress.json)["sources"][0]["latestOffset"] if progress else {}
        return {
            (name, number): max(0, ends[name].get(str(number), 0) - offset)
            for name in ends
            for number, offset in enumerate(self._position["topics"][name]["offsets"])
        }


def _consumer(connection: ConnectionSettings) -> dict[str, str]:
    """The settings of Kafka's Java client."""
    addresses = (
        one if one.rpartition(":")[2].isdigit() else f"{one}:9092" for one in connection.brokers
    )
    settings = {
        "bootstrap.servers": ",".join(addresses),
        "security.protocol": connection.security_protocol,
        "isolation.level": "read_committed",
        "allow.auto.create.topics": "false",
        "max.poll.records": "10000",
    }
    if connection.sasl_mechanism:
        settings |= _login(connection)
    # Certificates go by their text, since the executors do not have the driver's files.
    if connection.ssl_cafile:
        settings["ssl.truststore.type"] = "PEM"
        settings["ssl.truststore.certificates"] = connection.ssl_cafile.read_text()
    if certificate := connection.ssl_certfile:
        settings["ssl.keystore.type"] = "PEM"
        settings["ssl.keystore.certificate.chain"] = certificate.read_text()
        settings["ssl.keystore.key"] = (connection.ssl_keyfile or certificate).read_text()
        if "BEGIN PRIVATE KEY" not in settings["ssl.keystore.key"]:
            raise SettingsError(
                "--ssl-keyfile: Spark's Kafka client needs a PKCS#8 key without a password; "
                "make one with `openssl pkey -in KEY -out NEW`"
            )
    if not connection.client.get("ssl_check_hostname", True):
        settings["ssl.endpoint.identification.algorithm"] = ""
    return settings


def _login(connection: ConnectionSettings) -> dict[str, str]:
    mechanism, user = str(connection.sasl_mechanism), connection.sasl_username
    password = secret(connection.sasl_password, connection.sasl_password_file)
    settings = {"sasl.mechanism": mechanism}
    options = {"username": user, "password": password}
    if mechanism == "PLAIN":
        module = f"{_SECURITY}.plain.PlainLoginModule"
    elif mechanism == "OAUTHBEARER":
        if connection.sasl_token_file:
            raise SettingsError(
                "--sasl-token-file cannot work on Spark, whose Kafka client would never read a "
                "renewed token: give --sasl-token-url"
            )
        module = f"{_SECURITY}.oauthbearer.OAuthBearerLoginModule"
        options = {"clientId": user, "clientSecret": password, "scope": connection.sasl_scope}
        options |= {f"extension_{name}": text for name, text in connection.sasl_extensions.items()}
        handler = f"{_SECURITY}.oauthbearer.OAuthBearerLoginCallbackHandler"
        settings["sasl.login.callback.handler.class"] = handler
        settings["sasl.oauthbearer.token.endpoint.url"] = str(connection.sasl_token_url)
    elif mechanism == "AWS_MSK_IAM":
        module, options = "software.amazon.msk.auth.iam.IAMLoginModule", {}
        handler = "software.amazon.msk.auth.iam.IAMClientCallbackHandler"
        settings["sasl.client.callback.handler.class"] = handler
    else:
        module = f"{_SECURITY}.scram.ScramLoginModule"
    pairs = (
        f"{name}={json.dumps(text, ensure_ascii=False)}" for name, text in options.items() if text
    )
    return settings | {"sasl.jaas.config": f"{module} required {' '.join(pairs)};"}
