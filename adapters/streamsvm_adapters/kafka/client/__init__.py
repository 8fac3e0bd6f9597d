"""All that imports kafka-python."""

from kafka import TopicPartition

__all__ = ["Offsets", "TopicPartition"]

Offsets = dict[TopicPartition, int]
