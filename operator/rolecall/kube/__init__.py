"""The one layer that calls Kubernetes."""
