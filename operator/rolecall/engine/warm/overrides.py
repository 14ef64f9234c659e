"""Lets a role's plugin take the place of a built-in one that the server has already loaded under that name."""

import sys
from typing import Any

from ansible import constants
from ansible.plugins import loader


def allow() -> None:
    """Call when all is loaded."""
    load = loader.PluginLoader._load_module_source
    preloaded = {name: module.__file__ for name, module in sys.modules.items() if name.startswith("ansible.plugins.")}

    def load_module_source(plugins: Any, *, python_module_name: str, path: str) -> Any:
        if preloaded.get(python_module_name, path) != path:
            del preloaded[python_module_name], sys.modules[python_module_name]
            constants.config._plugins.get(plugins.type, {}).pop(python_module_name.rpartition(".")[2], None)
        return load(plugins, python_module_name=python_module_name, path=path)

    loader.PluginLoader._load_module_source = load_module_source
