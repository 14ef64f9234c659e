"""Generates the files of `rolecall init` (`new_project`) and of `rolecall create api` (`new_api`).

A new kind can wrap an existing role (`wrapping`) or a Helm chart (`charts`). `writing` renders templates/ and writes
the files, and `names` derives plurals.
"""
