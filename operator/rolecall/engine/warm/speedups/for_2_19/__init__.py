"""Speed-ups for ansible-core 2.19 and newer, whose values carry tags."""
