"""What a project that was written for Operator SDK expects of its operator, beyond watches and status."""
