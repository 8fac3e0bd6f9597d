"""OAUTHBEARER on a broker of its own, and as much of MSK's IAM as can be tried without AWS."""

import time
from types import SimpleNamespace

import pytest

from scripts.broker import Broker, free_port
from tests.scaling.kit import require_spark
from tests.streaming import oauth
from tests.streaming.kit import Topic, consume, learned, samples
from tests.support import require, streamsvm


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    require("java", "mvn")
    folder, port = tmp_path_factory.mktemp("guarded"), free_port()
    (folder / "secret").write_text(oauth.SECRET)
    with (
        oauth.Provider() as provider,
        Broker(
            folder, listeners={"SASL_PLAINTEXT": port}, **provider.broker_settings(folder)
        ) as broker,
    ):
        login = ["--security-protocol", "SASL_PLAINTEXT", "--sasl-mechanism", "OAUTHBEARER"]
        client = [
            *("--sasl-token-url", f"{provider.url}/token", "--sasl-scope", "read"),
            *("--sasl-username", oauth.CLIENT, "--sasl-password-file", folder / "secret"),
            *("--sasl-extensions", "logicalCluster=lkc-1"),
        ]
        yield SimpleNamespace(
            broker=broker,
            provider=provider,
            client=client,
            login=["--brokers", f"127.0.0.1:{port}", *login],
        )


@pytest.fixture
def provider(guarded):
    guarded.provider.lifetime, guarded.provider.down = 600, False
    guarded.provider.requests.clear()
    return guarded.provider


@pytest.fixture
def topic(guarded):
    """The tests write to it by the open listener, and streamsvm reads it by the guarded one."""
    topic = Topic(guarded.broker)
    topic.flags = lambda: [*guarded.login, "--topic", topic.name]
    topic.send(samples(100))
    return topic


def test_it_logs_in_and_renews_its_token(guarded, provider, topic, state, start):
    provider.lifetime, predictions = 6, Topic(guarded.broker)
    daemon = start(topic, state, *guarded.client, "--predictions-topic", predictions.name)
    daemon.has_read(100)
    time.sleep(provider.lifetime + 1)  # every token given so far has expired
    topic.send(samples(100))
    daemon.has_read(200)
    daemon.stop()
    assert len(provider.requests) > 1
    assert {answer["offset"] for answer in predictions.values()} == set(range(200))
    assert "s3cret" not in daemon.log
    assert "eyJ" not in daemon.log, "a token begins so"


def test_a_provider_that_is_down_is_waited_for(guarded, provider, topic, state, start):
    provider.down = True
    daemon = start(topic, state, *guarded.client)
    daemon.says("cannot get a token.*trying again")
    provider.down = False
    daemon.has_read(100)
    assert len(provider.requests) == 1, "all of the daemon's clients share one token"


def test_it_goes_on_after_its_token_expired_in_an_outage(guarded, provider, topic, state, start):
    provider.lifetime, predictions = 4, Topic(guarded.broker)
    daemon = start(topic, state, *guarded.client, "--predictions-topic", predictions.name)
    daemon.has_read(100)
    provider.down = True
    daemon.becomes("cut_off")
    topic.send(samples(100))
    provider.lifetime, provider.down = 600, False
    daemon.has_read(200)
    daemon.stop()
    assert learned(state)[2].samples == 200
    assert {answer["offset"] for answer in predictions.values()} == set(range(200))


def test_a_token_file_is_read_for_each_login(provider, topic, state, start, tmp_path):
    file, provider.lifetime = tmp_path / "token", 8
    file.write_text(provider.token() + "\n")
    expires = time.monotonic() + provider.lifetime
    provider.lifetime = 600
    daemon = start(topic, state, "--sasl-token-file", file)
    daemon.says("serving")
    time.sleep(1)
    file.write_text(provider.token() + "\n")
    daemon.has_read(100)
    time.sleep(max(0, expires + 1 - time.monotonic()))
    topic.send(samples(100))
    daemon.has_read(200)


def test_a_refusal_stops_the_daemon(guarded, provider, topic, state, tmp_path):
    done = consume(topic, state, *guarded.client, "--sasl-scope", "other", status=1)
    assert "invalid_scope" in done.stderr
    provider.lifetime = -60
    (tmp_path / "token").write_text(provider.token())
    done = consume(topic, state, "--sasl-token-file", tmp_path / "token", status=1)
    assert "SaslAuthenticationFailed" in done.stderr


def test_spark_logs_in_too(guarded, provider, topic, state):
    require_spark()
    done = streamsvm("spark", *topic.flags(), *guarded.client, "--state", state, "--until-end")
    assert done.returncode == 0, done.stderr
    assert learned(state)[2].samples == 100
    assert "s3cret" not in done.stdout + done.stderr
