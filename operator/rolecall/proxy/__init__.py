"""The loopback proxy through which every run reaches Kubernetes. It sets owners and learns what to watch."""
