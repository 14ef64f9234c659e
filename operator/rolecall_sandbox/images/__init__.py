"""Local substitutes for official container images, and the registry mirror that serves them to the nodes."""
