"""Resolves each plugin name once per run.

Why: for every task Ansible resolves a dozen names, each with a search of a collection's folder, and lists the folders
of connection plugins again to clean the facts. For each filter it loads all the collection's filter files.

Guard: the cache lasts until the run ends or a role adds a plugin folder, except for full names in the preloaded
collections. A name that is deprecated or fails to load is looked up every time, and so warns as usual. So is a missing
name, unless it is an action or one of Jinja's own filters and tests.
"""

import copy
import pkgutil
import types
from collections.abc import Hashable, Iterable
from typing import Any

import ansible
import jinja2
from ansible import constants
from ansible.plugins import loader

from rolecall.engine.warm import api, cache

_Loader = loader.PluginLoader
_ANSIBLE = ansible.__path__[0]
_PRELOADED = ("ansible.builtin.", "kubernetes.core.", "rolecall.ops.")
_STATELESS = ("ansible.builtin.", "rolecall.ops.")  # their filters and tests


def _is_simply_found(found: Any) -> bool:
    has_remarks = found.deprecated or api.core.had_load_errors(found) or len(found.redirect_list) > 1
    return bool(found.resolved and not has_remarks)


def _copy(found: Any) -> Any:
    clone = object.__new__(type(found))
    vars(clone).update(vars(found))
    return clone


def install() -> None:
    find, everything, clear = _Loader.find_plugin_with_context, _Loader.all, _Loader._clear_caches
    get, load_config_defs = _Loader.get_with_context, _Loader._load_config_defs
    get_filter_or_test = loader.Jinja2Loader.get_with_context
    known: dict[Hashable, Any] = {}

    def find_for_all_runs(plugins: Any, name: str, *arguments: Any, collection_list: Any, **options: Any) -> Any:
        """No role can change what a full name in a preloaded collection means, and an edit restarts the server."""
        key = ("plugin", plugins.type, str.__str__(name), arguments, *options.items())
        if not (found := cache.get(key)):
            found = find(plugins, name, *arguments, collection_list=collection_list, **options)
            if name.startswith(_PRELOADED) and _is_simply_found(found):
                cache.put(key, found)
        return found

    def find_plugin_with_context(
        plugins: Any, name: str, *arguments: Any, collection_list: Any = None, **options: Any
    ) -> Any:
        if len(arguments) > 3:
            return find(plugins, name, *arguments, **options)
        key = (id(plugins), name, arguments, tuple(collection_list or ()), *options.items())
        if key not in known:
            found = find_for_all_runs(plugins, name, *arguments, collection_list=collection_list, **options)
            if found.deprecated or api.core.had_load_errors(found):
                return found
            if not found.resolved and plugins is not loader.action_loader:  # most modules have no action plugin
                return found
            known[key] = found
        return _copy(known[key])

    def get_with_context(plugins: Any, name: str, *arguments: Any, **options: Any) -> Any:
        if arguments or options or not isinstance(plugins, loader.Jinja2Loader):
            return get(plugins, name, *arguments, **options)
        if (key := (id(plugins), name)) not in known:  # here `name` is a file of filters or tests
            found = get(plugins, name)
            if not found.object or found.plugin_load_context.deprecated:
                return found
            known[key] = found
        fresh = copy.copy(known[key].object)
        fresh.__init__()  # as usual, no state passes from one use of a filter to the next
        return loader.get_with_context_result(fresh, known[key].plugin_load_context)

    def get_function(plugins: Any, name: str, *arguments: Any, **options: Any) -> Any:
        """Ansible searches all its files for each use of a filter or test, even of one of Jinja's own."""
        if (key := (id(plugins), name, "function")) in known:
            return known[key]
        found = get_filter_or_test(plugins, name, *arguments, **options)
        if found.object:
            full_name = found.object.ansible_name
            is_lasting = full_name.startswith(_STATELESS) and full_name in (name, f"ansible.builtin.{name}")
        else:
            is_lasting = name in jinja2.filters.FILTERS or name in jinja2.tests.TESTS
        if is_lasting:
            known[key] = found
        return found

    def load_options(plugins: Any, name: str, module: Any, path: str) -> None:
        """Ansible parses a plugin's documentation at each use, until it finds options in it."""
        if not cache.get(key := ("no options", plugins.type, str.__str__(name), path)):
            load_config_defs(plugins, name, module, path)
            if not constants.config.has_configuration_definition(plugins.type, name):
                cache.put(key, True, for_later_runs=path.startswith(_ANSIBLE))

    def all_plugins(plugins: Any, *arguments: Any, **options: Any) -> Any:
        if arguments or options != {"path_only": True}:
            return everything(plugins, *arguments, **options)
        if id(plugins) not in known:
            known[id(plugins)] = list(everything(plugins, path_only=True))
        return iter(known[id(plugins)])

    def iter_modules(path: Iterable[str], prefix: str) -> Any:
        if (key := (prefix, *path)) not in known:
            known[key] = cache.get(key) or list(pkgutil.iter_modules(path, prefix))
            if prefix.startswith(_PRELOADED) and not cache.get(key):
                cache.put(key, known[key])
        return iter(known[key])

    def clear_caches(plugins: Any) -> None:
        known.clear()
        clear(plugins)

    loader.pkgutil = types.SimpleNamespace(**{**vars(pkgutil), "iter_modules": iter_modules})
    _Loader.find_plugin_with_context, _Loader.get_with_context = find_plugin_with_context, get_with_context
    loader.Jinja2Loader.get_with_context, _Loader._load_config_defs = get_function, load_options
    _Loader.all, _Loader._clear_caches = all_plugins, clear_caches
