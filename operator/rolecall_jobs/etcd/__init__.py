"""Backups of etcd: ordinary snapshots."""
