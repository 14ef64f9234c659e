"""What the backup and restore Jobs of a MySQLCluster run."""
