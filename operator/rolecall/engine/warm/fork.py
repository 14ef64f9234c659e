"""Runs ansible-playbook in a fork of the server.

Libraries read some settings from their process when they are imported. Those have the server's values, so they are set
again here for this run.
"""

import gc
import os
import secrets
import sys
import tempfile
from pathlib import Path

import ansible.utils.vars
import kubernetes
from ansible import constants
from ansible.cli.playbook import PlaybookCLI

from rolecall.engine.warm import api, cache, protocol, this_run


def run_playbook(arguments: list[str], environment: dict[str, str], folder: Path) -> int:
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update(environment.items() - os.environ.items())
    this_run.folder, this_run.started = folder, (folder / "kubeconfig").stat().st_ctime_ns
    this_run.content = os.environ.pop(protocol.CONTENT)
    this_run.project = Path.cwd()
    os.chdir(os.environ.pop(protocol.WORKING_FOLDER))
    this_run.writable_folders = (folder,) if Path.cwd() == this_run.project else (folder, Path.cwd().parent)
    this_run.fast_modules = os.environ.pop(protocol.FAST_MODULES).split()
    sys.argv = ["ansible-playbook", *arguments]

    tempfile.tempdir = None
    constants.DEFAULT_LOCAL_TMP = tempfile.mkdtemp(prefix="ansible-local-")
    ansible.utils.vars.random_int = secrets.token_hex(4)  # part of every task's id
    for module in (kubernetes.config, kubernetes.config.kube_config):
        module.KUBE_CONFIG_DEFAULT_LOCATION = environment["KUBECONFIG"]

    gc.set_threshold(100_000)
    gc.enable()
    try:
        PlaybookCLI.cli_executor(sys.argv)
    except SystemExit as exit_status:
        return int(exit_status.code or 0)
    finally:
        if not api.core.may_have_decrypted():
            cache.send_to_server()
    return 0
