"""Builds the parser of ansible-playbook's command line once, not in every run.

Why: declaring its sixty options costs as much as a task.

Guard: the parser depends only on Ansible's settings, which the server has read. Each fork has its own copy.
"""

from ansible.cli.playbook import PlaybookCLI


def install() -> None:
    prepared = PlaybookCLI(["ansible-playbook"])
    prepared.init_parser()
    prepared.parser.parse_args(["-i", "hosts", "-e", "@a", "-e", "@b", "play.yml"])  # compiles its patterns
    PlaybookCLI.init_parser = lambda command: setattr(command, "parser", prepared.parser)
