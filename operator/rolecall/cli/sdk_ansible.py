"""`rolecall install-sdk-ansible`: installs the Ansible version that Operator SDK projects need."""

import typer

from rolecall.cli import common


def install_sdk_ansible() -> None:
    """Install ansible-core 2.18 for Operator SDK projects, next to the current version."""
    from rolecall.config import ansible_core

    core = ansible_core.sdk()
    if not ansible_core.is_installed(core):
        with common.explained_errors():
            ansible_core.install_sdk()
    typer.echo(f"ansible-core {core.version} is in {core.folder}")
