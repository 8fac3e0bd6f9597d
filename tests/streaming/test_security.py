"""TLS and SASL on a broker of their own, and settings that must be refused."""

import json
import os
import ssl
import subprocess
import sys
from types import SimpleNamespace

import pytest
from kafka.admin import ScramMechanism, UserScramCredentialUpsertion

from scripts.broker import Broker, free_port
from scripts.registry import Registry
from streamsvm_adapters import access
from streamsvm_adapters.errors import LastingFault
from tests.streaming.kit import Topic, certificate, eventually, samples
from tests.support import require, streamsvm

PASSWORD = "right-s3cret"


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    require("java", "mvn", "openssl")
    folder = tmp_path_factory.mktemp("secured")
    server, server_key = certificate(folder, "server", "-nodes")
    client, client_key = certificate(folder, "client", "-passout", f"pass:{PASSWORD}")
    (folder / "keystore.pem").write_text(server_key.read_text() + server.read_text())
    ports = {"SASL_SSL": free_port(), "SSL": free_port()}
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "keystore.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": client,
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "SCRAM-SHA-512",
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": (
            "org.apache.kafka.common.security.scram.ScramLoginModule required;"
        ),
    }
    with Broker(folder, listeners=ports, properties=properties) as broker:
        topic = Topic(broker)
        topic.send(samples(100))
        with topic.admin() as admin:
            user = UserScramCredentialUpsertion("svm", ScramMechanism.SCRAM_SHA_512, PASSWORD)
            admin.alter_user_scram_credentials([user])
            eventually(lambda: admin.describe_user_scram_credentials())

        def flags(protocol):
            address = f"127.0.0.1:{ports[protocol]}"
            return ["--brokers", address, "--security-protocol", protocol, "--topic", topic.name]

        login = ["--sasl-mechanism", "SCRAM-SHA-512", "--sasl-username", "svm"]
        yield SimpleNamespace(
            broker=broker,
            trust=["--ssl-cafile", server],
            scram=flags("SASL_SSL") + login,
            mutual=[*flags("SSL"), "--ssl-certfile", client, "--ssl-keyfile", client_key],
        )


def run(state, *flags, **secrets):
    environment = os.environ | {f"STREAMSVM_{name.upper()}": v for name, v in secrets.items()}
    done = streamsvm("consume", "--state", state, "--http=off", "--json", *flags, env=environment)
    saved = b"".join(path.read_bytes() for path in state.rglob("*") if path.is_file())
    assert b"s3cret" not in saved + (done.stdout + done.stderr).encode()
    assert "Traceback" not in done.stderr
    return done


def test_tls_with_scram(secured, state, tmp_path):
    predictions = Topic(secured.broker)
    flags = [*secured.scram, *secured.trust, "--until-end", "--predictions-topic", predictions.name]
    assert json.loads(run(state, *flags, sasl_password=PASSWORD).stdout)["samples"] == 100
    (tmp_path / "password").write_text(PASSWORD + "\n")
    assert (
        run(tmp_path / "b", *flags, "--sasl-password-file", tmp_path / "password").returncode == 0
    )
    assert len(predictions.values()) == 200


def test_a_client_certificate(secured, state):
    flags = [*secured.mutual, *secured.trust, "--until-end"]
    assert "--ssl-certfile" in run(state, *flags, ssl_password="wrong-s3cret").stderr
    assert json.loads(run(state, *flags, ssl_password=PASSWORD).stdout)["samples"] == 100


def test_a_wrong_password_stops_the_daemon(secured, state):
    done = run(state, *secured.scram, *secured.trust, sasl_password="wrong-s3cret")
    assert done.returncode == 1
    assert "Authentication failed" in done.stderr


def test_a_refusal_is_heard_when_it_comes_with_the_end_of_the_connection(secured, state):
    slow_reader = (
        "import sys, time\n"
        "from kafka.net.transport import KafkaSSLTransport as transport\n"
        "receive = transport._sock_recv\n"
        "transport._sock_recv = lambda self: time.sleep(0.1) or receive(self)\n"
        "from streamsvm_adapters.cli import main\n"
        "sys.exit(main())"
    )
    flags = ["--state", state, "--http=off", "--until-end", *secured.scram, *secured.trust]
    done = subprocess.run(
        [sys.executable, "-c", slow_reader, "consume", *flags],
        env=os.environ | {"STREAMSVM_SASL_PASSWORD": "wrong"},
        capture_output=True,
        timeout=60,
    )
    assert b"Authentication failed" in done.stderr


def test_an_untrusted_broker_stops_the_daemon(secured, state):
    done = run(state, *secured.scram, sasl_password=PASSWORD)
    assert done.returncode == 1
    assert "certificate verify failed" in done.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--sasl-password s3cret", "set STREAMSVM_SASL_PASSWORD"),
        ("--client sasl_plain_password=s3cret", "'sasl_plain_password' cannot be set"),
        ("--client enable.auto.commit=true", "'enable_auto_commit' cannot be set"),
        ("--client acks=0", "'acks' cannot be set"),
        ("--client linger_ms=soon", "linger_ms: "),
        ("--sasl-username svm", "needs --security-protocol"),
        ("--ssl-cafile ca.pem", "need --security-protocol"),
        ("--security-protocol SASL_SSL", "needs --sasl-mechanism"),
        ("--security-protocol SASL_SSL --sasl-mechanism OAUTHBEARER", "either --sasl-token-url"),
        ("--security-protocol SASL_SSL --sasl-token-file t", "need --sasl-mechanism OAUTHBEARER"),
        ("--security-protocol SASL_PLAINTEXT --sasl-mechanism AWS_MSK_IAM", "SASL_SSL"),
        ("--security-protocol SSL --ssl-cafile missing.pem", "--ssl-cafile missing.pem"),
        ("--brokers svm:s3cret@127.0.0.1:1", "should be HOST:PORT"),
        ("--predictions-topic in", "both read and written"),
        ("--label-topic labels", "needs --id"),
    ],
)
@pytest.mark.slow
def test_unsafe_settings_are_refused(state, flags, message):
    done = run(state, "--brokers", f"127.0.0.1:{free_port()}", "--topic", "in", *flags.split())
    assert done.returncode == 2
    assert message in done.stderr


def test_msks_iam_is_offered_with_the_credentials_of_the_environment(secured, state):
    """This broker has no such mechanism, so the login ends there."""
    iam = [*secured.scram[:6], *secured.trust, "--sasl-mechanism", "AWS_MSK_IAM", "--until-end"]
    arguments = ["consume", "--state", state, "--http=off", *iam]
    environment = {name: value for name, value in os.environ.items() if "AWS" not in name} | {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
    }
    assert "set AWS_DEFAULT_REGION" in streamsvm(*arguments, env=environment).stderr
    done = streamsvm(*arguments, env=environment | {"AWS_DEFAULT_REGION": "eu-west-1"})
    assert done.returncode == 1
    assert "UnsupportedSaslMechanism" in done.stderr


def test_a_plain_private_ca_is_trusted_where_python_is_strict(tmp_path, monkeypatch):
    """Strictness is the default from Python 3.13 on. Such a CA does not state its key's usage."""
    ca, ca_key = certificate(tmp_path, "ca", "-nodes")
    server = certificate(tmp_path, "server", "-nodes", "-CA", ca, "-CAkey", ca_key)
    default_context = ssl.create_default_context

    def strict_context(**given):
        context = default_context(**given)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict_context)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*server)
    with Registry(tls) as service:
        with pytest.raises(LastingFault, match="certificate verify failed"):
            access.ask("ask", service.url, "", strict_context(cafile=ca))
        assert access.ask("ask", service.url, "", access.tls_context("--ssl", ca))[0] == 404
