"""What `rolecall shell`, `restart`, `failover`, `backup` and `restore` read and write.

Nothing here knows a kind. A resource says in status.commands how they work with it: see docs/write-roles/commands.md.
"""
