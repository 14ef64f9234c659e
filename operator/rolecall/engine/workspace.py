"""The files and the environment that Ansible starts with."""

import json
import os
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import ansible_runner
import yaml

from rolecall import ansible_config, bundle
from rolecall.engine.job import RESOURCE, Job

_DEFAULT_ROLES_PATH = "~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles"
_FOR_SDK = Path(__file__).with_name("for_sdk")
_POLL_SECONDS = 0.2  # how soon a run that must stop is noticed
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class Workspace:
    """What all runs of one operator share."""

    def __init__(self, folder: Path, project: Path, role_folders: Sequence[Path] = ()) -> None:
        self.folder = folder
        self.project = project
        self.inventory = os.environ.get("ANSIBLE_INVENTORY") or self._write_inventory()
        self.environment = {
            "PATH": _joined(sysconfig.get_path("scripts"), os.environ.get("PATH")),
            "ANSIBLE_ROLES_PATH": _joined(
                str(project / "roles"), _configured_roles_path(project), *map(str, role_folders)
            ),
            "ANSIBLE_NO_TARGET_SYSLOG": "1",  # or modules write their arguments to the system log
            "ANSIBLE_NOCOLOR": "1",
            "ANSIBLE_FORCE_COLOR": "0",
            **_locale(),
            **{
                name: _joined("127.0.0.1", os.environ.get(name.swapcase()), os.environ.get(name), by=",")
                for name in ("NO_PROXY", "no_proxy")
            },
        }
        # Ansible looks on Python's path last, so a project's own operator_sdk.util comes before ours.
        ours = self._link_collection() if bundle.IS_CHECKOUT else None
        self.environment["PYTHONPATH"] = _joined(ours, os.environ.get("PYTHONPATH"), str(_FOR_SDK))

    def prepare(self, job: Job, folder: Path) -> tuple[list[str], dict[str, str]]:
        """Writes one run's files into its folder. Returns ansible-playbook's arguments and environment."""
        kubeconfig = _write(folder / "kubeconfig", json.dumps(job.kubeconfig))
        (folder / "tmp").mkdir()
        environment = {
            **self.environment,
            "KUBECONFIG": kubeconfig,
            "K8S_AUTH_KUBECONFIG": kubeconfig,
            "KUBECACHEDIR": f"{folder}/tmp/kubectl",
            # Whatever a killed run leaves behind goes with its folder.
            **dict.fromkeys(
                ("TMPDIR", "ANSIBLE_LOCAL_TEMP", "ANSIBLE_REMOTE_TMP", "ANSIBLE_ASYNC_DIR"), f"{folder}/tmp"
            ),
            **job.environment,
        }
        arguments = ["-i", self.inventory]
        # Files, because a command line is public. One tag on the whole mapping keeps both text and types:
        # a tag on each string would turn "1" into 1.
        if job.text_vars:
            arguments += ["-e", "@" + _write(folder / "text.yml", "--- !unsafe\n" + _dump(dict(job.text_vars)))]
        if job.template_vars:
            arguments += ["-e", "@" + _write(folder / "vars.yml", _dump(dict(job.template_vars)))]
        return [
            *arguments,
            *job.arguments,
            job.playbook or _write(folder / "play.yml", _dump([_play(job)])),
        ], environment

    def configure(self, folder: str, environment: Mapping[str, str]) -> ansible_runner.RunnerConfig:
        """ansible-runner's settings, with the whole environment that it would give Ansible. The command is ours."""
        config = ansible_runner.RunnerConfig(
            folder,
            project_dir=str(self.project),
            playbook="unused",
            envvars=dict(environment),
            fact_cache_type="memory",
            quiet=True,
        )
        config.prepare()
        config.pexpect_timeout = _POLL_SECONDS
        config.suppress_output_file = True
        return config

    def _write_inventory(self) -> str:
        host = {
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
            "cr": f"{{{{ {RESOURCE} }}}}",
        }
        return _write(self.folder / "inventory.yml", _dump({"all": {"hosts": {"localhost": host}}}))

    def _link_collection(self) -> str:
        """Ansible finds collections on Python's path, which leaves the user's own collections path as it is."""
        collection = self.folder / "site" / "ansible_collections" / "rolecall" / "ops"
        collection.mkdir(parents=True)
        for part in bundle.COLLECTION_PARTS:
            (collection / part).symlink_to(bundle.ROOT / part)
        return str(self.folder / "site")


def sdk_environment() -> dict[str, str]:
    return {
        "ANSIBLE_CALLBACK_PLUGINS": _joined(os.environ.get("ANSIBLE_CALLBACK_PLUGINS"), str(_FOR_SDK / "callbacks"))
    }


def _play(job: Job) -> dict[str, Any]:
    role = Path(job.role)
    # Under its full name, a collection's role finds that collection's modules by their short names.
    in_collection = len(role.parts) > 5 and role.parts[-5] == "ansible_collections"
    name = ".".join((*role.parts[-4:-2], role.name)) if in_collection else job.role
    play: dict[str, Any] = {"name": role.name, "hosts": "localhost", "roles": [name]}
    return play if job.gather_facts else play | {"gather_facts": False}


def _configured_roles_path(project: Path) -> str:
    configured = ":".join(ansible_config.folders(project, "roles_path"))
    return os.environ.get("ANSIBLE_ROLES_PATH") or configured or _DEFAULT_ROLES_PATH


def _locale() -> dict[str, str]:
    """Ansible refuses to start in a locale that is not UTF-8 or not installed."""
    return {"LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}


def _joined(*parts: str | None, by: str = os.pathsep) -> str:
    return by.join(dict.fromkeys(filter(None, parts)))


def _dump(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, width=2**30)


def _write(path: Path, text: str) -> str:
    path.write_text(text, encoding="utf-8")
    return str(path)
