"""Formats the commands' data for a terminal. No I/O: each function returns something for Rich to print.

`resources` is for `status` and `catalog`, `runs` for `logs`, and `plans` for `plan`. `parts` has their shared pieces.
"""
