"""Lists the files of the running Python environment that go into the sandbox's operator image."""

import dataclasses
import importlib.metadata
import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement

from rolecall import bundle
from rolecall.config import ansible_core

VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
SITE = f"usr/local/lib/python{VERSION}/site-packages"

# The image leaves out the same things as deploy/Dockerfile. tests/unit/image/test_contents.py compares the two.
_UNUSED_DISTRIBUTIONS = ("molecule", "py-rattler")  # and the libraries that only they need
_UNUSED_FOLDERS = ("ansible_test", "rolecall_tools/drill")
_COLLECTIONS = (["community", "mysql"], ["kubernetes", "core"])


@dataclasses.dataclass(frozen=True)
class Libraries:
    """The libraries that the operator needs, and Operator SDK's ansible-core if it is installed."""

    def fingerprint(self) -> object:
        versions = sorted((name, found.version) for name, found in dependencies().items())
        sdk_version = ansible_core.is_installed(ansible_core.sdk()) and ansible_core.sdk().version
        return VERSION, versions, sdk_version, _COLLECTIONS

    def files(self) -> Iterator[tuple[str, Path]]:
        for distribution in dependencies().values():
            for file in distribution.files or []:
                top, *rest = file.parts
                if top not in ("..", *_UNUSED_FOLDERS) and (top != "ansible_collections" or rest[:2] in _COLLECTIONS):
                    yield from _with_bytecode(f"{SITE}/{file}", Path(str(distribution.locate_file(file))))
        if folder := ansible_core.sdk().folder:
            found = sorted(filter(Path.is_file, folder.rglob("*")))
            yield from ((f"{SITE}/{each.relative_to(folder.parent)}", each) for each in found)


@dataclasses.dataclass(frozen=True)
class OwnCode:
    """Our own packages and collection as they are on disk now, and the files in deploy/image."""

    def fingerprint(self) -> object:
        return [(name, file.read_bytes()) for name, file in self.files()]

    def files(self) -> Iterator[tuple[str, Path]]:
        packages = Path(bundle.__file__).parents[1]
        roots = {name: packages / name for name in ("rolecall", "rolecall_jobs", "rolecall_tools")}
        for part in (*bundle.COLLECTION_PARTS, "deploy", "watches.yaml"):
            roots[f"ansible_collections/rolecall/ops/{part}"] = bundle.ROOT / part
        places = {Path(SITE, name): root for name, root in roots.items()} | {Path(): bundle.ROOT / "deploy/image"}
        unused = [packages / folder for folder in _UNUSED_FOLDERS]
        for place, root in places.items():
            for file in sorted([root, *root.rglob("*")]):
                if file.is_file() and "__pycache__" not in file.parts and not any(map(file.is_relative_to, unused)):
                    yield str(place / file.relative_to(root)), file
        metadata = importlib.metadata.distribution("rolecall")
        (entry,) = (each for each in metadata.files or [] if each.name == "METADATA")
        yield f"{SITE}/{entry}", Path(str(metadata.locate_file(entry)))


def dependencies(without: tuple[str, ...] = _UNUSED_DISTRIBUTIONS) -> dict[str, importlib.metadata.Distribution]:
    """rolecall's transitive dependencies by name, except `without` and whatever only they need."""
    found: dict[str, importlib.metadata.Distribution] = {}
    waiting = [Requirement("rolecall")]
    for requirement in waiting:  # the loop appends to this list
        if requirement.name in without:
            continue
        distribution = importlib.metadata.distribution(requirement.name)
        if distribution.name in found and not requirement.extras:
            continue
        found[distribution.name] = distribution
        for needed in map(Requirement, distribution.requires or []):
            if not needed.marker or any(needed.marker.evaluate({"extra": each}) for each in ("", *requirement.extras)):
                waiting.append(needed)
    del found["rolecall"]
    return found


def _with_bytecode(name: str, file: Path) -> Iterator[tuple[str, Path]]:
    if file.is_file():
        yield name, file
    if file.suffix == ".py" and (compiled := Path(importlib.util.cache_from_source(str(file)))).is_file():
        yield str(Path(name).parent / "__pycache__" / compiled.name), compiled
