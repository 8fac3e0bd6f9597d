"""The daemon's HTTP port: Prometheus metrics, health probes and predictions."""

from streamsvm_adapters.http.monitor import Monitor
from streamsvm_adapters.http.status import Status

__all__ = ["Monitor", "Status"]
