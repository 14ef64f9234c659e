"""`rolecall sandbox`: the embedded Kubernetes."""

import typer

app = typer.Typer(no_args_is_help=True, help="Run a real Kubernetes on this machine, with no Docker.")
