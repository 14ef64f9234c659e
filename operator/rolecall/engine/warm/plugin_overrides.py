"""Lets a role's plugin override a built-in plugin of the same name, even though the server has preloaded that."""

import sys
from typing import Any

from ansible import constants
from ansible.plugins import loader

from rolecall.engine.warm import api


def allow() -> None:
    """Patches Ansible's plugin loader. Call this after all preloading."""
    load = loader.PluginLoader._load_module_source
    preloaded = {name: module.__file__ for name, module in sys.modules.items() if name.startswith("ansible.plugins.")}

    def load_module_source(plugins: Any, *arguments: Any, **options: Any) -> Any:
        name, path = api.core.plugin_being_loaded(plugins, *arguments, **options)
        if preloaded.get(name, path) != path:
            del preloaded[name], sys.modules[name]
            constants.config._plugins.get(plugins.type, {}).pop(name.rpartition(".")[2], None)
        return load(plugins, *arguments, **options)

    loader.PluginLoader._load_module_source = load_module_source
