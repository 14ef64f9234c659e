"""Imports, once in the server, what nearly every run needs. Anything else is imported by the run that uses it."""

import contextlib
import importlib
import numbers
import pkgutil
import ssl
import sys
import types
import warnings
from collections import abc
from collections.abc import Iterable, Iterator

import ansible.cli.playbook  # noqa: F401  (first: it sets Ansible up as a controller)
from ansible.plugins import loader
from ansible.utils.display import Display

from rolecall.engine.warm import api, cache, module_process, plugin_overrides, speedups
from rolecall.engine.warm.speedups import inline_modules, inline_tasks

_BY_SHORT_AND_FULL_NAME = {
    loader.action_loader: ("normal", *inline_tasks.BUILTIN_ACTIONS),
    loader.cache_loader: ("memory",),
    loader.callback_loader: ("default",),
    loader.connection_loader: ("local", "ssh"),
    loader.inventory_loader: ("host_list", "script", "auto", "yaml", "ini", "toml"),
    loader.lookup_loader: ("dict", "env", "file", "fileglob", "first_found", "items", "password", "template", "vars"),
    loader.shell_loader: ("sh",),
    loader.strategy_loader: ("linear",),
}
_KUBERNETES = "ansible_collections.kubernetes.core.plugins"
_ON_DEMAND = [f"{_KUBERNETES}.modules.{name}" for name in inline_modules.KUBERNETES]
_IMPORTED_LATE = (
    "_strptime",
    "ansible.playbook.handler_task_include",
    "ansible_collections.ansible.builtin.plugins.filter",
    "ansible_collections.ansible.builtin.plugins.modules",
    "encodings.idna",
    "multiprocessing.popen_fork",
    "multiprocessing.queues",
    "multiprocessing.synchronize",
)


@contextlib.contextmanager
def _forgetting_warnings() -> Iterator[None]:
    """Ansible shows each warning only once. Forget those from preloading, so that runs still show them."""
    display = Display()
    given = display._warns.copy(), display._deprecations.copy()
    yield
    display._warns, display._deprecations = given


@_forgetting_warnings()
def everything() -> None:
    loader.init_plugin_loader([])
    warnings.filterwarnings("ignore", "AnsibleCollectionFinder has already been configured")
    for plugins, names in _BY_SHORT_AND_FULL_NAME.items():
        for name in names:
            plugins.get(name, class_only=True)
            plugins.get(f"ansible.builtin.{name}", class_only=True)
    for plugins in (loader.become_loader, loader.connection_loader, loader.shell_loader):
        list(plugins.all(class_only=True))
    loader.vars_loader.get("host_group_vars")  # kept as an instance, so not class_only
    loader.filter_loader.get("default")
    loader.test_loader.get("defined")
    _import((*_IMPORTED_LATE, *api.core.IMPORTED_LATE))
    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # OpenSSL loads its algorithms for the first one
    inline_modules.is_listed("")  # compiles the list's patterns
    _collections()
    list(loader.callback_loader.all(class_only=True))  # late, as awx_display takes over all output
    speedups.install()
    plugin_overrides.allow()
    _classify_types()


@_forgetting_warnings()
def modules_used_by_runs() -> bool:
    """Preloads the large modules that runs have used, and returns whether there were any.

    Some modules take seconds and a hundred megabytes to import, so they are not preloaded until a run needs them.
    """
    wanted = [name for name in _ON_DEMAND if cache.get(("module", name)) and name not in sys.modules]
    _import(wanted)
    return bool(wanted)


def _classify_types() -> None:
    """Fills the caches of the abstract types that Ansible checks values against. A first check is slow."""
    plain: list[type] = [
        bool,
        dict,
        float,
        int,
        list,
        set,
        str,
        tuple,
        type(None),
        type({}.keys()),
        types.GeneratorType,
    ]
    for kind in (*plain, *str.__subclasses__(), *dict.__subclasses__(), *list.__subclasses__()):
        for abstract in (
            abc.Container,
            abc.Iterable,
            abc.Iterator,
            abc.Mapping,
            abc.MappingView,
            abc.MutableMapping,
            abc.MutableSequence,
            abc.Sequence,
            abc.Set,
            numbers.Number,
        ):
            issubclass(kind, abstract)


def _collections() -> None:
    wanted = [f"ansible.modules.{name}" for name in inline_modules.BUILTIN]
    wanted += [f"{_KUBERNETES}.{name}" for name in ("modules.k8s", "modules.k8s_info", "lookup.k8s")]
    # The bundled roles do not run on 2.18, and each module that the server holds makes a fork slower.
    for folder in ("action",) if api.SERIES == "2_18" else ("action", "filter", "lookup", "module_utils", "modules"):
        with contextlib.suppress(Exception):
            package = importlib.import_module(f"ansible_collections.rolecall.ops.plugins.{folder}")
            wanted += [found.name for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")]
    _import(wanted)
    with contextlib.suppress(Exception):
        for name in inline_modules.KUBERNETES:
            loader.action_loader.get(f"kubernetes.core.{name}", class_only=True)
        loader.lookup_loader.get("kubernetes.core.k8s", class_only=True)


def _import(names: Iterable[str]) -> None:
    """Imports each module. Errors are ignored: the run that needs the module reports them as stock Ansible would."""
    for name in names:
        with contextlib.suppress(Exception, SystemExit):  # a module without a main guard runs as it is imported
            module = importlib.import_module(name)
            if ".modules." in name and not hasattr(module, "__path__"):
                module_process.source(str(module.__file__), name)
