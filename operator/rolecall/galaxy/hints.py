"""Tells the user how to fix a run that failed because a plugin is missing."""

from rolecall.config import ansible_core
from rolecall.engine import missing_plugins
from rolecall.galaxy import core_files, image, plugins, requirements


def added_to(message: str) -> str:
    """Appends the fix if this is Ansible's message about a missing plugin."""
    plugin = missing_plugins.in_message(message)
    return f"{message.rstrip('. ')}. {for_missing(plugin)}" if plugin else message


def for_missing(plugin: missing_plugins.Plugin) -> str:
    if not plugin.name:
        return f"A {plugin.kind} whose name is computed was not found"
    what, collection = f"The {plugin.kind} {plugin.name}", _collection_of(plugin)
    if not collection:
        return f"{what} was not found: correct its name, or add its collection to {requirements.FILE}"
    if collection in (*image.ALWAYS, "ansible.builtin", "ansible.legacy"):
        return f"{what} is not in {collection}: correct its name"
    return (
        f"{what} needs the collection {collection}: add that to {requirements.FILE}, or check the name if it is there"
    )


def _collection_of(plugin: missing_plugins.Plugin) -> str:
    """The collection that should have this plugin, following ansible-core's redirects. Empty if unknown."""
    short = plugin.name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.")
    routes = core_files.routing(core_files.folder(ansible_core.current())) if "." not in short else {}
    sections = [section for kind in plugin.kind.split(" or ") for section in plugins.SECTIONS.get(kind, ())]
    name = next(filter(None, (core_files.redirect(routes, section, short) for section in sections)), plugin.name)
    return ".".join(name.split(".")[:2]) if name.count(".") >= 2 else ""
