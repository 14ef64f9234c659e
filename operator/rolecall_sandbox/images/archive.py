"""Read what `docker save`, `podman save` and `buildah push` write: a Docker archive or an OCI archive."""

import json
import os
import platform
import re
import shutil
import tarfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from rolecall_sandbox import control
from rolecall_sandbox.errors import SandboxError
from rolecall_sandbox.images import store
from rolecall_sandbox.packages.debian import ARCHITECTURES
from rolecall_sandbox.state import State

REFERENCE = re.compile(r"([\w.-]+:\d+/)?[a-z0-9][a-z0-9._/-]*(:\w[\w.-]*)?")
_Parts = tuple[list[str], str, list[str]]  # an image's names, and the members with its config and its layers


def load(state: State, file: Path) -> list[str]:
    """Give the archive's images to every node, a stopped one when it starts. Returns their names."""
    state.require_running()
    destination = state.loaded / os.urandom(8).hex()
    try:
        images = unpack(file, destination)
        control.ask(state, "load", images={name: str(folder) for name, folder in images.items()})
    except SandboxError:
        shutil.rmtree(destination, ignore_errors=True)
        raise
    return list(images)


def unpack(file: Path, destination: Path) -> dict[str, Path]:
    """Store each named image of the archive below `destination`. The result maps full names to image folders."""
    images: dict[str, Path] = {}
    try:
        with tarfile.open(file) as tar:
            members = {member.name.removeprefix("./"): member for member in tar}

            def read(name: str) -> IO[bytes]:
                if content := tar.extractfile(members[name]):
                    return content
                raise KeyError(name)

            found = _docker_images(read) if "manifest.json" in members else _oci_images(read)
            for number, (names, config, layers) in enumerate(found):
                image = destination / str(number)
                blobs = [store.add_blob(image / "blobs", read(name)) for name in (config, *layers)]
                store.write_manifest(image, blobs[0], blobs[1:])
                images |= {name: image for name in names if REFERENCE.fullmatch(name)}
    except (tarfile.TarError, zlib.error, EOFError, LookupError, ValueError, TypeError, AttributeError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error).splitlines()[0].rstrip(":")
        raise SandboxError(
            f"{file} is not a whole image archive ({reason}). Make one with: docker save -o FILE NAME:TAG"
        ) from None
    if not images:
        raise SandboxError(f"{file} has no named image for this machine. Save it by name: docker save -o FILE NAME:TAG")
    return images


def _docker_images(read: Callable[[str], IO[bytes]]) -> Iterator[_Parts]:
    for image in json.load(read("manifest.json")):
        yield image.get("RepoTags") or [], image["Config"], image["Layers"]


def _oci_images(read: Callable[[str], IO[bytes]]) -> Iterator[_Parts]:
    def member(descriptor: dict[str, str]) -> str:
        return "blobs/" + descriptor["digest"].replace(":", "/")

    for entry in json.load(read("index.json"))["manifests"]:
        notes = entry.get("annotations", {})
        name = notes.get("io.containerd.image.name") or notes.get("org.opencontainers.image.ref.name", "")
        manifest = json.load(read(member(entry)))
        if "manifests" in manifest:  # one for each platform
            wanted = ARCHITECTURES[platform.machine()]
            ours = [each for each in manifest["manifests"] if each.get("platform", {}).get("architecture") == wanted]
            if not ours:
                continue
            manifest = json.load(read(member(ours[0])))
        names = [name] if ":" in name or "/" in name else []  # else it is only a tag
        yield names, member(manifest["config"]), [member(layer) for layer in manifest["layers"]]
