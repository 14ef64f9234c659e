"""Overlays: roles, playbooks, hooks and plugins that replace the operator's own while it runs, with no new image.

Start with manager.py, which polls for new revisions and picks one for each run. A revision goes through these files:

- sources.py reads it from a folder or a ConfigMap, as the plain data of trees.py.
- layout.py writes it over a copy of the project.
- validation.py and syntax_check.py check it.
- revision.py keeps its files for as long as runs use them.

A project's own edits of bundled roles (copies.py) go through the same layout, below the overlay. origin.py tells which
release an edit was made for. unused.py and usage.py find edits that no run would use.

docs/operate/overlays.md describes overlays for users.
"""
