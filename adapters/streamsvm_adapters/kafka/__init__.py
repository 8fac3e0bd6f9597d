"""Kafka as a source of records and a sink of results, on kafka-python."""
