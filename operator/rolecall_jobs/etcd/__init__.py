"""Backup and restore of etcd. A backup is an ordinary etcd snapshot."""
