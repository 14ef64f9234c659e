"""What `rolecall init` and `rolecall create api` write."""
