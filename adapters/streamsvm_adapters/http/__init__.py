"""The daemon's HTTP port: Prometheus metrics, health probes and predictions."""
