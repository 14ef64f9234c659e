"""Reads what `status`, `logs` and `catalog` show, for any kind, with only the caller's RBAC permissions.

`kinds` resolves what the user typed, `states` reduces a resource's conditions to one word, and `reports` builds the
data of each command.
"""
