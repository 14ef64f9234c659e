"""Installs and removes a project's CRDs and its operator."""
