"""`rolecall role copy`, `diff` and `merge`. How runs use the copies is in rolecall.overlay.copies.

upstream.py lists what this release offers for a role, and stored.py reads and writes what a project keeps of it.
"""
