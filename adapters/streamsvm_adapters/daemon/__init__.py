"""A run that lasts, with its health, reports, dead letters and HTTP port.

`wiring` joins those for `consume` and `spark` alike, and `consuming` is the daemon on Kafka.
`replica` answers beside it.
"""
