"""Runs one playbook or role. The only code that touches ansible-runner, or Ansible's internals."""
