"""The loop: notices that a resource needs attention, runs its playbook, and writes the result as status."""
