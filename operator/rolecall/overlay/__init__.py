"""Roles, playbooks and hooks that replace the operator's own while it runs. See docs/operate/overlays.md."""
