"""The operator's own log, metrics and health probes."""
