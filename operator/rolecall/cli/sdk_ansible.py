"""`rolecall install-sdk-ansible`: the one step after `pip install` that Operator SDK's projects need."""

import typer

from rolecall.cli import common


def install_sdk_ansible() -> None:
    """Add ansible-core 2.18, on which Operator SDK's projects run, beside the installed one."""
    from rolecall.config import ansible_core

    core = ansible_core.sdk()
    if not ansible_core.is_installed(core):
        with common.explained_errors():
            ansible_core.install_sdk()
    typer.echo(f"ansible-core {core.version} is in {core.folder}")
