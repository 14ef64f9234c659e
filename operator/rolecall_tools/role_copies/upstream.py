"""What the installed release offers for one role: its files, molecule scenarios and drills, as a project needs them."""

import difflib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from rolecall import bundle
from rolecall.config import watches_file
from rolecall.errors import UsageError
from rolecall.overlay import origin, trees, usage
from rolecall_tools.scaffold.writing import as_yaml

_MOLECULE_BASE = ".config/molecule/config.yml"
_EDITED_ROLE = (
    "\"{{{{ lookup('ansible.builtin.pipe', (ansible_playbook_python | quote) ~ ' -m rolecall role path {}') }}}}\""
)


def role_named(text: str) -> str:
    """The bundled role that a person means, also by its folder or its full name."""
    role, known = text.removeprefix("rolecall.ops.").removeprefix("roles/").rstrip("/"), _roles()
    if role not in known:
        close = "".join(f" Did you mean {each}?" for each in difflib.get_close_matches(role.lower(), known, n=1))
        raise UsageError(f"There is no bundled role {text}.{close} The roles are {', '.join(known)}.")
    return role


def files(role: str) -> trees.Tree:
    """All that can be copied for the role, named from the project's folder."""
    if not (bundle.ROOT / _MOLECULE_BASE).exists():
        raise UsageError(
            "The operator's image has no scenarios. `pip install` rolecall on your machine, and run it there."
        )
    tests: dict[str, bytes] = {}
    waiting = [*_scenarios(role), "molecule/_shared", *_drills(role)]
    for part in waiting:  # the loop appends to this list
        for name, content in trees.read_part(bundle.ROOT, part).items():
            tests[name] = _for_a_project(name, origin.plain(content))
            waiting += [each for each in _named_by(name, tests[name]) if each not in waiting]
    return {**origin.bundled(f"roles/{role}"), **tests}


def kinds_running(role: str, directly: bool = False) -> list[str]:
    """The bundled kinds whose runs use the role."""
    watches = watches_file.load(bundle.ROOT / "watches.yaml")
    in_use = {watch.kind: usage.of(bundle.ROOT, [watch]) for watch in watches}
    return [kind for kind, roles in in_use.items() if f"roles/{role}" in (roles.direct if directly else roles.bundled)]


def kinds_in(tree: trees.Tree) -> list[str]:
    """The kinds of the objects in scenarios and drills, in the order in which they appear."""
    texts = (content for name, content in tree.items() if name.startswith(("molecule/", "drills/")))
    return [kind.decode() for text in texts for kind in re.findall(rb"\bkind: (\w+)", text)]


def _roles() -> list[str]:
    return sorted(folder.name for folder in bundle.ROOT.glob("roles/*/"))


def _scenarios(role: str) -> list[str]:
    folders = (folder.name for folder in sorted(bundle.ROOT.glob("molecule/*/")))
    return [f"molecule/{name}" for name in folders if name == role or name.startswith(f"{role}_")]


def _drills(role: str) -> list[str]:
    """The drills that create a kind of this role, or for a role that has no kind, a kind that includes it."""
    kinds = set(kinds_running(role, directly=True) or kinds_running(role))
    found = []
    for file in sorted(bundle.ROOT.glob("drills/*.yaml")):
        scenario = yaml.safe_load(file.read_bytes())
        resource = scenario["resource"]
        text = (file.parent / resource).read_text() if isinstance(resource, str) else yaml.safe_dump(resource)
        if kinds & set(re.findall(r"\bkind: (\w+)", text + yaml.safe_dump(scenario.get("edits")))):
            found.append(f"drills/{file.name}")
    return found


def _named_by(name: str, content: bytes) -> Iterator[str]:
    """The other files that a scenario or drill needs: those that it names by a relative path, and example projects."""
    text = re.sub(r"(?m)^\s*#.*", "", content.decode(errors="replace"))
    yield from re.findall(r"\$\{MOLECULE_PROJECT_DIRECTORY}/(examples/[\w-]+)", text)
    for word in re.findall(r"[\w./-]+\.(?:ya?ml|py|sh)\b", text) if name.startswith(("molecule/", "drills/")) else ():
        other = os.path.normpath(Path(name).parent / word)
        if other.startswith(("molecule/", "drills/")) and (bundle.ROOT / other).is_file():
            yield other


def _for_a_project(name: str, content: bytes) -> bytes:
    """Makes a scenario or drill independent of rolecall's repository."""
    if name.endswith("/molecule.yml"):
        # Molecule finds a shared configuration only at the root of a Git repository, which a project need not be.
        settings = _merged(yaml.safe_load((bundle.ROOT / _MOLECULE_BASE).read_bytes()), yaml.safe_load(content))
        command = f"rolecall sandbox exec -- molecule test -s {Path(name).parent.name}"
        return f"---\n# Run it with: {command}\n{as_yaml(settings)}\n".encode()
    if name.startswith("molecule/") and name.endswith(".yml"):
        # A playbook that includes a role itself would get the bundled one.
        included = r"(?<=name: )rolecall\.ops\.(\w+)"
        return re.sub(included, lambda match: _EDITED_ROLE.format(match[1]), content.decode()).encode()
    if name.startswith("drills/"):
        return re.sub(rb"(?m)^witness:.*\btests\..*\n", b"", content)  # the package has no tests/
    return content


def _merged(base: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    both = {key: _merged(base[key], own[key]) for key in own if isinstance(base.get(key), dict)}
    return {**base, **own, **both}
