"""Scans the playbooks and roles of a watch, and lists every plugin and role that they use.

All files of a role are scanned, because which ones a run reaches depends on the resource. If a file or role name is a
template, everything that could match it is scanned.
"""

import glob
import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import jinja2
import yaml

from rolecall.config import ansible_config
from rolecall.config import project as projects
from rolecall.config.watch import Watch
from rolecall.errors import UsageError
from rolecall.galaxy import core_files, expressions, installed, yaml_nodes

SearchPath = tuple[str, ...]  # the collections in a `collections:` keyword

_SHARED_ROLES = ("~/.ansible/roles", "/usr/share/ansible/roles", "/etc/ansible/roles")
_TASK_LISTS = ("pre_tasks", "tasks", "post_tasks", "handlers", "block", "rescue", "always")
_CONDITIONS = ("when", "changed_when", "failed_when", "until")
_BARE_EXPRESSIONS = {"assert": "that", "debug": "var"}
_JINJA = re.compile(r"\{\{.*?}}|\{%.*%}", re.DOTALL)


class Use(NamedTuple):
    """One place that names a plugin, role or playbook."""

    file: Path
    line: int
    kind: str  # module, role, playbook, lookup, filter or test
    name: str
    search: SearchPath = ()


class ContentScanner:
    def __init__(
        self, project: Path, collections: Mapping[str, installed.Collection], jinja_in: Container[Path] | None = None
    ) -> None:
        """If `jinja_in` is given, Jinja is parsed only in those files. That parsing takes most of the time."""
        self._project, self._collections, self._jinja_in = project, collections, jinja_in
        self._seen: set[tuple[Path, str, SearchPath]] = set()
        self._playbook_folders: list[Path] = []
        self.uses: list[Use] = []
        self.plugin_roots = [project]  # the folders that may have plugins of their own
        self.unreadable: list[str] = []  # files that could not be parsed, and why

    @property
    def collections(self) -> set[str]:
        """The collections whose roles or playbooks were scanned."""
        return {name for name, copy in self._collections.items() if any(map(copy.holds, self.plugin_roots[1:]))}

    def add_watch(self, watch: Watch) -> "ContentScanner":
        for each in filter(None, (watch, watch.finalizer)):
            if each.playbook:
                self._scan_playbook(Path(each.playbook))
            elif each.role:
                self._scan_role(Path(each.role), ())
        for file in _yaml_under(self._project / "hooks" / watch.kind.lower()):
            self._scan_task_file(file, ())
        return self

    def add_variables(self, file: Path) -> None:
        self._scan_yaml(file, "variables")

    def _scan_playbook(self, file: Path) -> None:
        root = self._scan_yaml(file, "playbook")
        if not root:
            return
        self.plugin_roots.append(file.parent)
        self._playbook_folders.append(file.parent)
        for variables in _yaml_under(file.parent / "group_vars", file.parent / "host_vars"):
            self.add_variables(variables)
        for template in _files_under(file.parent / "templates"):
            self._scan_template(template)
        for node in yaml_nodes.items(root):
            play = yaml_nodes.fields(node)
            search = (*_own_collection(file.parent), *_search_path(play))
            for key in play.keys() & {"import_playbook", "ansible.builtin.import_playbook"}:
                self._import_playbook(file, play[key])
            for name in yaml_nodes.scalars(play.get("vars_files")):
                for variables in self._resolve_files(file, yaml_nodes.text(name), "vars"):
                    self.add_variables(variables)
            for entry in yaml_nodes.items(play.get("roles")):
                self._scan_role_entry(file, entry, search)
            self._scan_tasks(file, (task for key in _TASK_LISTS for task in yaml_nodes.items(play.get(key))), search)

    def _import_playbook(self, file: Path, node: yaml.Node) -> None:
        name = yaml_nodes.text(node)
        if re.fullmatch(r"\w+\.\w+\.\w+", name) and not name.endswith((".yml", ".yaml")):
            self.uses.append(Use(file, yaml_nodes.line(node), "playbook", name))
            collection, _, short = name.rpartition(".")
            copy = self._collections.get(collection)
            name = f"{copy.folder}/playbooks/{short}.y{{{{ }}}}ml" if copy else ""
        for playbook in self._resolve_files(file, name, ""):
            self._scan_playbook(playbook)

    def _scan_role_entry(self, file: Path, entry: yaml.Node, search: SearchPath) -> None:
        given = yaml_nodes.fields(entry)
        self._scan_conditions(file, (given.get(key) for key in _CONDITIONS))
        node = given.get("role") or given.get("name") or entry
        self._scan_named_role(
            Use(file, yaml_nodes.line(node), "role", yaml_nodes.text(node), (*_search_path(given), *search))
        )

    def _scan_named_role(self, use: Use) -> None:
        names = [use.name] if use.name.count(".") >= 2 else [f"{each}.{use.name}" for each in use.search]
        in_collections = [
            folder
            for collection, _, short in (name.rpartition(".") for name in names)
            if collection in self._collections
            for folder in self._matches([self._collections[collection].folder / "roles"], short)
        ]
        own = self._matches(self._role_folders(use.file), use.name)
        if use.name and not own and not _JINJA.search(use.name):
            self.uses.append(use)
        shared = self._matches([Path(folder).expanduser() for folder in _SHARED_ROLES], use.name)
        for folder in [*in_collections, *own] or ([] if _JINJA.search(use.name) else shared):
            self._scan_role(folder, use.search)

    def _role_folders(self, file: Path) -> list[Path]:
        configured = os.environ.get("ANSIBLE_ROLES_PATH", "").split(":")
        configured += ansible_config.folders(self._project, "roles_path")
        shared = [Path(folder).expanduser() for folder in _SHARED_ROLES]
        siblings = [home.parent for home in self.plugin_roots[1:] if home not in self._playbook_folders]
        folders = [
            *(folder / "roles" for folder in (*self._playbook_folders, self._project)),
            *(self._project / folder for folder in configured if folder),
            *(folder for folder in siblings if file.is_relative_to(folder) and not _own_collection(folder)),
        ]
        return [folder for folder in folders if folder not in shared]

    def _scan_role(self, folder: Path, search: SearchPath) -> None:
        if not (folder.is_dir() and self._is_new(folder, "role", search)):
            return
        self.plugin_roots.append(folder)
        search = _own_collection(folder.parent) or search
        for file in folder.glob("meta/main.y*ml"):
            meta = yaml_nodes.fields(self._read(file))
            search = tuple(dict.fromkeys((*_search_path(meta), *search)))
            self._scan_strings(file, yaml_nodes.scalars(meta.get("dependencies")))
            for entry in yaml_nodes.items(meta.get("dependencies")):
                self._scan_role_entry(file, entry, search)
        for file in _yaml_under(folder / "tasks", folder / "handlers"):
            self._scan_task_file(file, search)
        for file in _yaml_under(folder / "vars", folder / "defaults"):
            self.add_variables(file)
        for file in _files_under(folder / "templates"):
            self._scan_template(file)

    def _scan_task_file(self, file: Path, search: SearchPath) -> None:
        self._scan_tasks(file, yaml_nodes.items(self._scan_yaml(file, "tasks", search)), search)

    def _scan_tasks(self, file: Path, tasks: Iterable[yaml.Node], outer: SearchPath) -> None:
        for node in tasks:
            task = yaml_nodes.fields(node)
            search = tuple(dict.fromkeys((*_search_path(task), *outer)))
            self._scan_conditions(file, (task.get(key) for key in _CONDITIONS))
            self._scan_conditions(file, [yaml_nodes.fields(task.get("loop_control")).get("break_when")])
            self._scan_tasks(
                file, (inner for key in _TASK_LISTS[-3:] for inner in yaml_nodes.items(task.get(key))), search
            )
            actions = []
            for key, value in yaml_nodes.pairs(node):
                word = yaml_nodes.text(key)
                if word.startswith("with_"):
                    self.uses.append(Use(file, yaml_nodes.line(key), "lookup", word.removeprefix("with_")))
                elif word in ("action", "local_action"):
                    named = yaml_nodes.text(yaml_nodes.fields(value).get("module") or value)
                    actions.append((named.partition(" ")[0], key, value))
                elif word not in core_files.keywords():
                    actions.append((word, key, value))
            # Otherwise it is not a task, or is a template.
            if len(actions) == 1 and re.fullmatch(r"[\w.-]+", actions[0][0]):
                name, key, value = actions[0]
                self._scan_action(Use(file, yaml_nodes.line(key), "module", name, search), value, task.get("args"))

    def _scan_action(self, use: Use, value: yaml.Node, args: yaml.Node | None) -> None:
        self.uses.append(use)
        action = re.sub(r"^ansible\.(builtin|legacy)\.", "", use.name)
        arguments = yaml_nodes.fields(args) | yaml_nodes.fields(value)
        inline = dict(re.findall(r"(\w+)=((?:\{\{.*?}}|\S)+)", yaml_nodes.text(value)))
        given = inline | {key: yaml_nodes.text(node) for key, node in arguments.items()}
        target = given.get("file") or yaml_nodes.text(value)
        if action in _BARE_EXPRESSIONS:
            self._scan_conditions(use.file, [arguments.get(_BARE_EXPRESSIONS[action])])
        elif action in ("include_role", "import_role"):
            line = yaml_nodes.line(arguments["name"]) if "name" in arguments else use.line
            self._scan_named_role(use._replace(kind="role", line=line, name=given.get("name") or given.get("role", "")))
        elif action in ("include_tasks", "import_tasks"):
            for file in self._resolve_files(use.file, target, "tasks"):
                self._scan_task_file(file, use.search)
        elif action == "include_vars":
            for file in self._resolve_files(use.file, target, "vars"):
                self.add_variables(file)

    def _scan_yaml(self, file: Path, purpose: str, search: SearchPath = ()) -> yaml.Node | None:
        """Scans a YAML file's Jinja and returns its root node, or None if it was already scanned for this purpose."""
        root = self._read(file) if self._is_new(file, purpose, search) else None
        self._scan_strings(file, yaml_nodes.scalars(root))
        return root

    def _read(self, file: Path) -> yaml.Node | None:
        try:
            return yaml_nodes.read(file)
        except UsageError as error:
            self._scan_template(file)  # some projects keep manifest templates in tasks/
            if "found another document" not in str(error):
                self.unreadable.append(str(error))
            return None

    def _scan_strings(self, file: Path, texts: Iterable[yaml.Node]) -> None:
        for node in texts:
            if "{{" in node.value or "{%" in node.value:
                self._scan_jinja(file, node.value, node)
            for name in re.findall(r"(?:\{\{[^'\"{}]*}}|[\w./-])+\.j2\b", node.value) if ".j2" in node.value else ():
                for template in self._resolve_files(file, name, "templates"):
                    self._scan_template(template)

    def _scan_conditions(self, file: Path, conditions: Iterable[yaml.Node | None]) -> None:
        for node in (node for condition in conditions for node in yaml_nodes.scalars(condition)):
            if yaml_nodes.text(node) and "{%" not in node.value:  # any template inside it was scanned already
                self._scan_jinja(file, f"{{{{ {_JINJA.sub('0', node.value)} }}}}", node)

    def _scan_template(self, file: Path) -> None:
        if self._is_new(file, "template"):
            self._scan_jinja(file, _text_of(file), None)

    def _scan_jinja(self, file: Path, text: str, node: yaml.Node | None) -> None:
        if self._jinja_in is not None and file not in self._jinja_in:
            return
        try:
            named = expressions.plugins_in(text)
        except jinja2.TemplateSyntaxError as error:
            line = yaml_nodes.line(node) if node else error.lineno
            self.unreadable.append(f"{yaml_nodes.display_path(file)}:{line}: not valid Jinja: {error.message}")
            return
        for each in named:
            self.uses.append(Use(file, _line_of(each.name, file, node) if node else each.line, each.kind, each.name))

    def _resolve_files(self, origin: Path, name: str, usual_folder: str) -> list[Path]:
        """The files that a name in `origin` can refer to. A name that is entirely a template matches nothing."""
        role = [home for home in self.plugin_roots[1:] if origin.is_relative_to(home)][-1:]
        for variable, folders in (("playbook_dir", self._playbook_folders), ("role_path", role)):
            name = re.sub(rf"^\{{\{{ *{variable} *}}}}", lambda _: str(folders[-1]), name) if folders else name  # noqa: B023
        if re.fullmatch(r"[./]*(ya?ml|j2)?", _JINJA.sub("", name)):
            return []
        bases = [origin.parent, *role, *self._playbook_folders]
        places = [folder for base in bases for folder in (base / usual_folder, base)]
        return [file for file in self._matches(places, name) if file.is_file()]

    def _matches(self, folders: Iterable[Path], name: str) -> list[Path]:
        """The paths that match `name` in the first folder that has any. Jinja in the name is a wildcard."""
        name = re.sub(f"^{projects.IN_THE_IMAGE}(?=/)", lambda _: str(self._project), name)
        pattern = re.sub(r"\*+", "*", "*".join(map(glob.escape, _JINJA.split(name))))
        for folder in folders if name else ():
            if found := sorted(glob.glob(pattern, root_dir=folder)):  # noqa: PTH207  (it may be absolute)
                return [Path(os.path.normpath(folder / each)) for each in found]
        return []

    def _is_new(self, path: Path, purpose: str, search: SearchPath = ()) -> bool:
        key = path.resolve(), purpose, tuple(sorted(set(search)))
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


def _own_collection(folder: Path) -> SearchPath:
    """The collection that this roles/ or playbooks/ folder belongs to, if any. Short names resolve to it first."""
    metadata = installed.metadata(folder.parent) if folder.name in ("roles", "playbooks") else {}
    if folder.parts[-4:-3] == (installed.FOLDER,):
        return (".".join(folder.parts[-3:-1]),)
    return (f"{metadata['namespace']}.{metadata['name']}",) if {"namespace", "name"} <= metadata.keys() else ()


def _search_path(section: Mapping[str, yaml.Node]) -> SearchPath:
    return tuple(map(yaml_nodes.text, yaml_nodes.items(section.get("collections"))))


def _line_of(name: str, file: Path, node: yaml.Node) -> int:
    """The line of the file on which `name` occurs within this value. YAML folds lines, so the value cannot tell."""
    first, last = yaml_nodes.line(node), node.end_mark.line + 1
    lines = _text_of(file).split("\n")[first - 1 : last] if last > first else []
    word = re.compile(rf"(?<![\w.]){re.escape(name)}\b")
    return next((first + offset for offset, line in enumerate(lines) if word.search(line)), first)


def _text_of(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def _files_under(*folders: Path) -> Iterator[Path]:
    for folder in folders:
        yield from (file for file in sorted(folder.rglob("[!.]*[!~]")) if file.is_file())


def _yaml_under(*folders: Path) -> Iterator[Path]:
    return (file for file in _files_under(*folders) if file.suffix in (".yml", ".yaml", ".json", ""))
