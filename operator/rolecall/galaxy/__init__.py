"""Ansible's collections: which ones a project uses, which its image holds, and which a run may load."""
