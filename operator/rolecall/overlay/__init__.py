"""Roles, playbooks and hooks that are laid over the operator's own while it runs. docs/overlays.md has the rules."""
