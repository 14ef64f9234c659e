"""Creates a kind from an existing role. The role's argument_specs become the schema of the spec."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from rolecall.errors import UsageError
from rolecall.kube.objects import Object
from rolecall.run import extravars
from rolecall.sdk import snake_case
from rolecall.util import safe_yaml
from rolecall_tools.scaffold.writing import Additions

_ANYTHING: Object = {"x-kubernetes-preserve-unknown-fields": True}
_TYPES = {"str": "string", "path": "string", "int": "integer", "float": "number", "bool": "boolean"}
_PYTHON_TYPES: dict[str, Any] = {"string": str, "integer": int, "number": int | float, "boolean": bool}
_EXAMPLES = {"string": "example", "integer": 1, "number": 1, "boolean": False, "array": [], "object": {}}
_FACTS = re.compile(rb"\bansible_(facts|distribution|os_family|hostname|fqdn|date_time|env|architecture|user_id)")


class _Loader(yaml.SafeLoader):
    """Keeps dates as text. A tagged value, such as !vault, loads as "{{", so it never becomes a CRD default."""


_Loader.add_multi_constructor("!", lambda *_: "{{")
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


@dataclass
class WrappedRole:
    name: str
    needs_facts: bool
    camel_case: bool  # the spec's fields are in camelCase, and the operator converts them to the role's names
    description: str = ""
    schema: Object = field(default_factory=dict)
    sample: Object = field(default_factory=dict)
    keep_keys: list[str] = field(default_factory=list)
    secret_fields: list[str] = field(default_factory=list)
    vars: Object = field(default_factory=dict)

    @property
    def watch_keys(self) -> Object:
        keys = {"keepKeys": self.keep_keys, "vars": self.vars} if self.camel_case else {"vars": self.vars}
        return ({} if self.camel_case else {"snakeCaseParameters": False}) | {k: v for k, v in keys.items() if v}


def wrap(source: Path, new: Additions) -> WrappedRole:
    """Analyses the role, and adds its files to `new` unless it is in the project already."""
    source = next((path for path in (source, new.folder / "roles" / source) if path.is_dir()), source).resolve()
    if not any(source.glob("tasks/main.y*ml")):
        raise UsageError(f"--from-role: {source} has no tasks/main.yml. Give the folder of one role.")
    files = {
        file.relative_to(source): file.read_bytes()
        for file in sorted(source.rglob("*"))
        if file.is_file() and not {".git", "__pycache__", ".venv"} & {*file.relative_to(source).parts}
    }
    if source != (new.folder / "roles" / source.name).resolve():
        new.files |= {f"roles/{source.name}/{path}": content for path, content in files.items()}
    main = _entry_point(source)
    options = dict(main.get("options") or {})
    for name in [name for name in options if not extravars.may_come_from_a_spec(name)]:
        new.notes.append(f"{name} is left out of the spec, because it would let users control Ansible or the operator.")
        del options[name]
    needs_facts = any(_FACTS.search(text) for path, text in files.items() if path.parts[0] != "molecule")
    wrapped = WrappedRole(source.name, needs_facts, _can_use_camel_case(options), _text(main.get("short_description")))
    defaults = _read(source, "defaults/main")
    options = {
        name: option | ({"default": defaults[name]} if name in defaults else {}) for name, option in options.items()
    }
    wrapped.schema = _object(options, "spec", wrapped)
    wrapped.sample = _example(wrapped.schema)
    if wrapped.sample:
        new.notes.append(
            f"The sample and the scenario have placeholders for {', '.join(wrapped.sample)}. Replace them."
        )
    new.notes.append(
        "deploy/rbac has no rules for the role's API calls yet. `rolecall rbac -A` prints them after `molecule test`."
    )
    new.notes.append("The role can reach only its resource's namespace, unless you remove `confined` from its watch.")
    return wrapped


def _entry_point(role: Path) -> Object:
    specs = _read(role, "meta/argument_specs").get("argument_specs") or _read(role, "meta/main").get("argument_specs")
    main = specs.get("main") if isinstance(specs, dict) else None
    if not isinstance(main, dict) or not _are_options(main.get("options") or {}):
        raise UsageError(
            f"--from-role: {role}/meta/argument_specs.yml must describe the role's variables, as in:\n"
            "argument_specs:\n  main:\n    options:\n      port: {type: int, default: 80}"
        )
    return main


def _are_options(options: object) -> bool:
    return isinstance(options, dict) and all(
        isinstance(name, str) and isinstance(option, dict) and _are_options(option.get("options") or {})
        for name, option in options.items()
    )


def _read(role: Path, stem: str) -> Object:
    file = next(role.glob(f"{stem}.y*ml"), None)
    try:
        found = safe_yaml.load(file.read_bytes(), _Loader) if file else None
    except yaml.YAMLError as error:
        raise UsageError(f"--from-role: {file} is not valid YAML: {error}") from None
    return found if isinstance(found, dict) else {}


def _camel(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])_([a-z])", lambda found: found[1].upper(), name)


def _field(name: str, wrapped: WrappedRole) -> str:
    return _camel(name) if wrapped.camel_case and snake_case.convert(_camel(name)) == name else name


def _can_use_camel_case(options: Object) -> bool:
    """Whether the operator's conversion to snake_case would give every variable its original name back."""
    return all(
        name in (snake_case.convert(_camel(name)), snake_case.convert(name))
        and _can_use_camel_case(option.get("options") or {})
        for name, option in options.items()
    )


def _object(options: Object, path: str, wrapped: WrappedRole) -> Object:
    properties, required = {}, []
    for name, option in options.items():
        key = _field(name, wrapped)
        if option.get("no_log") and path == "spec" and option.get("type", "str") == "str":
            key = f"{key}SecretRef"
            properties[key] = _secret_reference(name, key, option, wrapped)
        else:
            properties[key] = _schema(option, f"{path}.{key}", wrapped)
        required += [key] if option.get("required") and option.get("default") is None else []
    return {"type": "object"} | ({"required": required} if required else {}) | {"properties": properties}


def _schema(option: Object, path: str, wrapped: WrappedRole) -> Object:
    kind = option.get("type", "str")
    if kind == "list":
        item = {"type": option.get("elements", "raw")} | {
            name: option[name] for name in ("options", "choices") if name in option
        }
        schema: Object = {"type": "array", "items": _schema(item, path, wrapped)}
    elif kind == "dict" and option.get("options"):
        schema = _object(option["options"], path, wrapped)
    elif kind in _TYPES:
        schema = {"type": _TYPES[kind]}
        if choices := list(option.get("choices") or []):
            schema["enum"] = list(map(str, choices)) if _TYPES[kind] == "string" else choices
    else:
        schema = ({"type": "object"} if kind == "dict" else {}) | _ANYTHING
        wrapped.keep_keys.append(path)
    described = {"description": text} if (text := _text(option.get("description"))) else {}
    return (
        described | schema | ({"default": option["default"]} if _can_be_default(option.get("default"), schema) else {})
    )


def _can_be_default(value: object, schema: Object) -> bool:
    """Whether the value can be the CRD's default. If not, the role's own default applies.

    A mapping never can, because its keys would have to be converted to camelCase.
    """
    if schema.get("type") == "array":
        return isinstance(value, list) and all(_can_be_default(item, schema["items"]) for item in value)
    wanted = _PYTHON_TYPES.get(schema.get("type", ""))
    fits = wanted and isinstance(value, wanted) and isinstance(value, bool) == (wanted is bool)
    return bool(fits) and value in schema.get("enum", [value]) and not re.search(r"\{[{%]", str(value))


def _secret_reference(name: str, key: str, option: Object, wrapped: WrappedRole) -> Object:
    """The schema of a Secret reference that replaces a no_log option, because a password must not be in a spec.

    Also adds a variable to the watch, which reads the value from that Secret in the resource's namespace.
    """
    location = f"namespace=cr.metadata.namespace, resource_name=cr.spec.{key}.name"
    missing = f"undef('spec.{key}: there is no Secret ' ~ cr.spec.{key}.name ~ ' with the key ' ~ cr.spec.{key}.key)"
    secret = f"query('kubernetes.core.k8s', kind='Secret', {location})[0].data[cr.spec.{key}.key] | default({missing})"
    wrapped.secret_fields.append(key)
    default = option.get("default")
    otherwise = repr(default) if isinstance(default, str) and not re.search(r"\{[{%]|\\", default) else "''"
    wrapped.vars[name] = f"{{{{ {secret} | b64decode if '{key}' in cr.spec else {otherwise} }}}}"
    text = {"type": "string", "minLength": 1}
    description = f"The Secret and its key that hold {name}. {_text(option.get('description'))}".strip()
    return {
        "description": description,
        "type": "object",
        "required": ["name", "key"],
        "properties": {"name": text, "key": text},
    }


def _example(schema: Object) -> Any:
    if "properties" in schema:
        return {name: _example(schema["properties"][name]) for name in schema.get("required", [])}
    return schema.get("enum", [_EXAMPLES[schema.get("type", "string")]])[0]


def _text(description: object) -> str:
    return " ".join(map(str, description)) if isinstance(description, list) else str(description or "").strip()
