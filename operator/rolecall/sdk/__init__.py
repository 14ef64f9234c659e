"""Code that only Operator SDK projects need. config/profile.py lists where the loop treats them differently."""
