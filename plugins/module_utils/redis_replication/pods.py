"""How the pods of a Redis are named and labelled."""

from __future__ import annotations

LABEL = "redis-replication"  # not `redis`, which the Services of Bitnami's chart select
POD_NAME = r"(.+)-redis-\d"
