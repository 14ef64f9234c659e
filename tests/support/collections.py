"""Writes small projects and collections, to test which collections a run or an image can use."""

import json
import textwrap


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())


def install(root, name, version="1.0.0", needs=None, files=None, **about):
    """Writes a collection with a module `act`, and a filter `version` that shows which copy was loaded."""
    namespace, short = name.split(".")
    folder = root / "ansible_collections" / namespace / short
    about = {"namespace": namespace, "name": short, "version": version, "dependencies": {}, **about}
    default_files = {
        "MANIFEST.json": json.dumps({"collection_info": about}),
        "meta/runtime.yml": f"requires_ansible: '{needs or '>=2.9'}'",
        "plugins/filter/all.py": f"class FilterModule:\n  filters = lambda _: {{'version': lambda _: 'v{version}'}}",
        "plugins/modules/act.py": "",
    }
    write(folder, default_files | (files or {}))
    return folder


def watch(kind="Thing", more="profile: native, role: thing"):
    return f"- {{group: example.com, version: v1, kind: {kind}, {more}}}\n"
