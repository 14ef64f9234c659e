"""The code that runs inside the sandbox's namespaces. supervisor.py starts everything else."""
