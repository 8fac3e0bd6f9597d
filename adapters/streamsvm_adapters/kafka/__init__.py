"""Kafka topics as a source and as sinks. Only `client` imports kafka-python."""
