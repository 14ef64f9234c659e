"""Helpers that know nothing of Kubernetes or Ansible."""
