"""Speed-ups for ansible-core 2.18."""
