"""The files and the environment that Ansible starts with."""

import contextlib
import json
import os
import shlex
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ansible_runner
import yaml

from rolecall import bundle
from rolecall.config import ansible_config
from rolecall.config.ansible_core import Core
from rolecall.engine.checks import check
from rolecall.engine.collection_view import View
from rolecall.engine.injection_guards import variable_files
from rolecall.engine.job import RESOURCE, Job
from rolecall.engine.runner_folders import RunnerFolders

_DEFAULT_ROLES_PATH = "~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles"

_CALLBACKS = Path(__file__).with_name("callbacks")
_CALLBACKS_FOR_2_18 = Path(__file__).with_name("injection_guards") / "callbacks"
NO_SETTINGS = bundle.SDK_CONTENT / "empty.cfg"
_SDK_HOSTS = (
    f"localhost ansible_connection=local ansible_python_interpreter={shlex.quote(sys.executable)} "
    f'cr="{{{{ {RESOURCE} }}}}"\n'
)
_VARS_FOR_CUSTOM_INVENTORY = f"[all:vars]\ncr={{{{ {RESOURCE} }}}}\n"
_PATH_VARIABLES = ("ANSIBLE_CONFIG", "ANSIBLE_COLLECTIONS_PATH", "ANSIBLE_ROLES_PATH")
_LOOPBACK = "127.0.0.1"
_POLL_SECONDS = 0.2  # how often ansible-runner checks whether to stop the run
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


@dataclass(frozen=True)
class Invocation:
    """The arguments, environment and working directory for one ansible-playbook command."""

    arguments: Sequence[str]
    environment: Mapping[str, str]
    working_folder: Path


class Workspace:
    """The folder, inventory and environment that all runs of one operator share."""

    def __init__(
        self, folder: Path, project: Path, role_folders: Sequence[Path] = (), view: View | None = None
    ) -> None:
        self.folder = folder
        self.project = project
        self.inventory = os.environ.get("ANSIBLE_INVENTORY") or self._write_inventory()
        self.runner_folders = RunnerFolders(folder / "runner", _SDK_HOSTS, _VARS_FOR_CUSTOM_INVENTORY)
        self.environment = {
            "PATH": _joined(sysconfig.get_path("scripts"), os.environ.get("PATH")),
            "ANSIBLE_ROLES_PATH": _joined(
                str(project / "roles"), _configured_roles_path(project), *map(str, role_folders)
            ),
            "ANSIBLE_CALLBACK_PLUGINS": _callbacks(),
            "ANSIBLE_NO_TARGET_SYSLOG": "1",  # otherwise modules write their arguments to the system log
            "ANSIBLE_NOCOLOR": "1",
            "ANSIBLE_FORCE_COLOR": "0",
            **_locale(),
            **_no_proxy(),
        }
        # Ansible looks on Python's path last, so a project's own operator_sdk.util comes before ours.
        checkout_root = self._link_collection() if bundle.IS_CHECKOUT else None
        self.environment["PYTHONPATH"] = _joined(checkout_root, os.environ.get("PYTHONPATH"), str(bundle.SDK_CONTENT))
        self._view = (view or View()).linked(folder / "view", project, checkout_root)

    def environment_for(self, core: Core, extra: Mapping[str, str]) -> dict[str, str]:
        environment = {**self.environment, **extra}
        environment |= self._view.environment(core, extra)
        if core.series == (2, 18):
            environment["ANSIBLE_CALLBACK_PLUGINS"] = _joined(
                environment["ANSIBLE_CALLBACK_PLUGINS"], str(_CALLBACKS_FOR_2_18)
            )
        return environment | {"PYTHONPATH": _joined(str(core.folder or ""), environment["PYTHONPATH"])}

    @contextlib.contextmanager
    def prepared(self, job: Job, folder: Path) -> Iterator[Invocation]:
        """Writes one run's files into its folder."""
        kubeconfig = _write(folder / "kubeconfig", json.dumps(job.kubeconfig))
        (folder / "tmp").mkdir()
        per_run = {
            "KUBECONFIG": kubeconfig,
            "K8S_AUTH_KUBECONFIG": kubeconfig,
            "KUBECACHEDIR": f"{folder}/tmp/kubectl",
            # Temporary files of a killed run are then deleted with the run's folder.
            **dict.fromkeys(
                ("TMPDIR", "ANSIBLE_LOCAL_TEMP", "ANSIBLE_REMOTE_TMP", "ANSIBLE_ASYNC_DIR"), f"{folder}/tmp"
            ),
        }
        if job.kubeconfig.get("current-context") == check.PROXY_CONTEXT:  # no other server takes checks
            per_run[check.KUBECONFIG] = kubeconfig
        if job.only_results_of:
            per_run["ROLECALL_BRIEF_EVENTS"] = " ".join(job.only_results_of)
        environment = self.environment_for(job.core, {**per_run, **job.environment})
        environment |= variable_files.ENABLE_GUARDS if job.text_vars and job.core.series == (2, 18) else {}
        inventory, working_folder, play = Path(self.inventory), self.project, folder / "play.yml"
        if job.runner_folder:
            inventory, working_folder = self.runner_folders.prepare(job.runner_folder)
            play = working_folder / f"{folder.name}.yml"  # its folder becomes `playbook_dir`
            environment |= self._absolute_path_settings(environment)
        playbook = job.playbook or _write(play, _dump([_play(job, environment["ANSIBLE_ROLES_PATH"])]))
        try:
            arguments = ["-i", str(inventory), *_variable_files(job, folder), *job.arguments, playbook]
            yield Invocation(arguments, environment, working_folder)
        finally:
            play.unlink(missing_ok=True)

    def configure(
        self, folder: str, environment: Mapping[str, str], working_folder: Path
    ) -> ansible_runner.RunnerConfig:
        """ansible-runner's config, with the full environment for Ansible. The caller sets the command."""
        config = ansible_runner.RunnerConfig(
            folder,
            project_dir=str(working_folder),
            playbook="unused",
            envvars=dict(environment),
            fact_cache_type="memory",
            quiet=True,
        )
        config.prepare()
        config.pexpect_timeout = _POLL_SECONDS
        config.suppress_output_file = True
        return config

    def _absolute_path_settings(self, environment: Mapping[str, str]) -> dict[str, str]:
        """Makes Ansible's path settings absolute, for a run whose working directory is not the project."""
        given = {"ANSIBLE_CONFIG": "ansible.cfg", **os.environ, **environment}
        return {
            name: _joined(*(str(self.project / Path(part).expanduser()) for part in given[name].split(os.pathsep)))
            for name in _PATH_VARIABLES
            if given.get(name)
        }

    def _write_inventory(self) -> str:
        host = {
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
            "cr": f"{{{{ {RESOURCE} }}}}",
        }
        return _write(self.folder / "inventory.yml", _dump({"all": {"hosts": {"localhost": host}}}))

    def _link_collection(self) -> str:
        """Links a git checkout as the collection rolecall.ops, and returns the folder to add to PYTHONPATH.

        Using PYTHONPATH leaves the user's collections path unchanged.
        """
        collection = self.folder / "site" / "ansible_collections" / "rolecall" / "ops"
        collection.mkdir(parents=True)
        for part in bundle.COLLECTION_PARTS:
            (collection / part).symlink_to(bundle.ROOT / part)
        return str(self.folder / "site")


def sdk_environment() -> dict[str, str]:
    return {"ANSIBLE_CALLBACK_PLUGINS": _joined(_callbacks(), str(bundle.SDK_CONTENT / "callbacks"))}


def _callbacks() -> str:
    return _joined(os.environ.get("ANSIBLE_CALLBACK_PLUGINS"), str(_CALLBACKS))


def _variable_files(job: Job, folder: Path) -> Iterator[str]:
    """Writes the variables to files and yields `-e @FILE` arguments, because any process can read a command line."""
    if job.core.series == (2, 18):
        files = variable_files.files(job.text_vars, job.wholly_unsafe)
        as_json = json.loads(json.dumps(job.template_vars, default=str))
        files[variable_files.TRUSTED_VARS_FILE] = json.dumps(as_json, sort_keys=True)
    else:
        # Tag the whole mapping as unsafe. A tag on each string would turn "1" into 1.
        files = {"text.yml": "--- !unsafe\n" + _dump(dict(job.text_vars))} if job.text_vars else {}
        files |= {"vars.yml": _dump(dict(job.template_vars))} if job.template_vars else {}
    for name, text in files.items():
        yield from ("-e", "@" + _write(folder / name, text))


def _play(job: Job, roles_path: str) -> dict[str, Any]:
    """The play that runs the job's role."""
    role, name = Path(job.role), job.role
    if len(role.parts) > 5 and role.parts[-5] == "ansible_collections":
        # Under its full name, a collection's role finds that collection's modules by their short names.
        name = ".".join((*role.parts[-4:-2], role.name))
    elif job.runner_folder:  # like Operator SDK, use the short name if possible, since it becomes `role_name`
        places = (Path(folder, role.name).expanduser() for folder in roles_path.split(os.pathsep))
        first = next(filter(Path.exists, places), None)
        name = role.name if first and first.resolve() == role.resolve() else name
    play: dict[str, Any] = {"hosts": "localhost", "roles": [name]} | ({} if job.runner_folder else {"name": role.name})
    return play if job.gather_facts else play | {"gather_facts": False}


def _configured_roles_path(project: Path) -> str:
    configured = ":".join(ansible_config.folders(project, "roles_path"))
    return os.environ.get("ANSIBLE_ROLES_PATH") or configured or _DEFAULT_ROLES_PATH


def _no_proxy() -> dict[str, str]:
    """Adds the operator's API proxy to NO_PROXY, so that API calls do not go through an HTTPS proxy.

    This is done only when an HTTPS proxy is set, because roles copy these variables into their pods.
    """
    if not (os.environ.get("https_proxy") or os.environ.get("HTTPS_PROXY")):
        return {}
    given = {name: os.environ[name] for name in ("no_proxy", "NO_PROXY") if name in os.environ} or {"NO_PROXY": ""}
    name, hosts = next(iter(given.items()))  # clients prefer the lower-case variable
    is_covered = {_LOOPBACK, "*"} & {host.strip() for host in hosts.split(",")}
    return {} if is_covered else {name: _joined(hosts or given.get("NO_PROXY"), _LOOPBACK, by=",")}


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
