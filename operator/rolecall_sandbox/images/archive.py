"""Reads Docker and OCI image archives, as written by `docker save`, `podman save` and `buildah push`."""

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
_Parts = tuple[list[str], str, list[str]]  # an image's names, and the tar members of its config and its layers


def load(state: State, file: Path) -> list[str]:
    """Imports the archive's images on every node, and returns their names. A stopped node gets them when it starts."""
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
    """Stores each named image of the archive under `destination`. Returns the image folders by full image name."""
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
            f"{file} is not a complete image archive ({reason}). Make one with: docker save -o FILE NAME:TAG"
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
        annotations = entry.get("annotations", {})
        name = annotations.get("io.containerd.image.name") or annotations.get("org.opencontainers.image.ref.name", "")
        manifest = json.load(read(member(entry)))
        if "manifests" in manifest:  # a multi-platform index
            wanted = ARCHITECTURES[platform.machine()]
            matching = [
                each for each in manifest["manifests"] if each.get("platform", {}).get("architecture") == wanted
            ]
            if not matching:
                continue
            manifest = json.load(read(member(matching[0])))
        names = [name] if ":" in name or "/" in name else []  # otherwise it is a tag without a name
        yield names, member(manifest["config"]), [member(layer) for layer in manifest["layers"]]
