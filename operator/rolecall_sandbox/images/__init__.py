"""Stand-ins for official container images, and the mirror that serves them to the nodes."""
