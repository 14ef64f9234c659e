"""Reads a project's configuration.

- watch.py defines the keys of watches.yaml, which extends Operator SDK's format. Start here.
- watches_file.py loads that file, with the help of yaml_document.py, content_paths.py and role_scan.py.
- profile.py lists the differences between the `native` and `sdk` profiles.
- project.py reads rolecall.yaml, and ansible_config.py reads ansible.cfg.
- ansible_core.py finds the two versions of ansible-core.
- durations.py parses durations, and limits.py has the size limits.
"""
