"""Generates the documentation of the filters from their docstrings and type annotations.

Run `python -m scripts.filter_docs` after adding, changing or removing a filter. It writes plugins/filter/NAME.yml,
which `ansible-doc -t filter` reads, and a page in docs/reference/views/ for each filter named STORE_view.

- docstrings.py describes the form of a filter's docstring.
- types.py turns annotations into Ansible's types, and a TypedDict into a list of fields.
- outputs.py writes the two kinds of file.
"""
