"""The warm engine: a server imports Ansible once, and forks a fresh process for each run.

`launcher.py` runs in the operator. Everything else runs in the server and its forks, and never in the operator.
"""
