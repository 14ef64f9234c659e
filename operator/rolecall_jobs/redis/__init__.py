"""Backups of a Redis Cluster: one ordinary RDB for each shard."""
