"""Resolves each plugin name once per run.

Why: for every task Ansible resolves a dozen names, each with a search of a collection's folder, and lists the folders
of connection plugins again to clean the facts. For each filter it loads all the collection's filter files.

Guard: the cache lasts until the run ends or a role adds a plugin folder. A name that is missing, deprecated or fails
to load is looked up every time, and so warns as usual.
"""

import copy
import pkgutil
import types
from collections.abc import Hashable, Iterable
from typing import Any

from ansible.plugins import loader

from rolecall.engine.warm import api

_Loader = loader.PluginLoader


def install() -> None:
    find, everything, clear = _Loader.find_plugin_with_context, _Loader.all, _Loader._clear_caches
    get = _Loader.get_with_context
    known: dict[Hashable, Any] = {}

    def find_plugin_with_context(
        plugins: Any, name: str, *arguments: Any, collection_list: Any = None, **options: Any
    ) -> Any:
        if len(arguments) > 3:
            return find(plugins, name, *arguments, **options)
        key = (id(plugins), name, arguments, tuple(collection_list or ()), *options.items())
        if key not in known:
            found = find(plugins, name, *arguments, collection_list=collection_list, **options)
            if found.deprecated or api.core.had_load_errors(found) or not found.resolved:
                return found
            known[key] = found
        return copy.copy(known[key])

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

    def all_plugins(plugins: Any, *arguments: Any, **options: Any) -> Any:
        if arguments or options != {"path_only": True}:
            return everything(plugins, *arguments, **options)
        if id(plugins) not in known:
            known[id(plugins)] = list(everything(plugins, path_only=True))
        return iter(known[id(plugins)])

    def iter_modules(path: Iterable[str], prefix: str) -> Any:
        if (key := (prefix, *path)) not in known:
            known[key] = list(pkgutil.iter_modules(path, prefix))
        return iter(known[key])

    def clear_caches(plugins: Any) -> None:
        known.clear()
        clear(plugins)

    loader.pkgutil = types.SimpleNamespace(**{**vars(pkgutil), "iter_modules": iter_modules})
    _Loader.find_plugin_with_context, _Loader.get_with_context = find_plugin_with_context, get_with_context
    _Loader.all, _Loader._clear_caches = all_plugins, clear_caches
