"""Runs one playbook or role. This is the only package that uses ansible-runner or Ansible's internals.

Start with job.py, which has the input and result of a run, and then runner.py, which runs it.

- workspace.py, collection_view.py, runner_folders.py and temp_folder.py prepare Ansible's files and environment.
- supervisor.py is the parent process of each run, and kills whatever the run leaves behind.
- memory_guard.py and output.py limit a run's memory and output. processes.py measures the processes.
- missing_plugins.py and callbacks/ find out which plugin a failed task was missing, and drop needless events.
- stock.py starts a new process for a run. warm/ makes runs fast, by forking them from a process that has
  already imported Ansible.
- injection_guards/ stops ansible-core 2.18 from evaluating Jinja that comes from a resource.
"""
