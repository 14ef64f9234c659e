"""`rolecall install-sdk-ansible`: the one step after `pip install` that Operator SDK's projects need."""

import typer

from rolecall.cli import common


def install_sdk_ansible() -> None:
    """Add ansible-core 2.18, on which Operator SDK's projects run, beside the installed one."""
    from rolecall import cores

    core = cores.sdk()
    if not cores.is_installed(core):
        with common.explained_errors():
            cores.install_sdk()
    typer.echo(f"ansible-core {core.version} is in {core.folder}")
