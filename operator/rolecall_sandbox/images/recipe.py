"""The types in which catalogue.py describes an image."""

import dataclasses
from collections.abc import Mapping

from rolecall_sandbox.packages.conda import Conda
from rolecall_sandbox.packages.debian import Debian
from rolecall_sandbox.packages.installed import Libraries, OwnCode


@dataclasses.dataclass(frozen=True)
class Layer:
    """The contents of one image layer. Paths have no leading slash."""

    name: str
    packages: Conda | Debian | None = None
    # Maps a glob in the packages to a folder in the image. The files' shared libraries are added too.
    take: Mapping[str, str] = dataclasses.field(default_factory=dict)
    copy: tuple[str, ...] = ()  # globs in the packages, copied to the same path, without shared libraries
    installed: Libraries | OwnCode | None = None
    files: tuple[str, ...] = ()  # folders under files/, copied to the image's root
    links: Mapping[str, str] = dataclasses.field(default_factory=dict)
    folders: Mapping[str, tuple[int, int]] = dataclasses.field(default_factory=dict)  # owner and mode
    account: tuple[str, int] | None = None  # the name and ID of a user and group, in addition to root and nobody
    applets: bool = False  # link each of busybox's commands into /bin


@dataclasses.dataclass(frozen=True)
class Image:
    name: str  # with its tag, and without a registry
    layers: tuple[Layer, ...]
    config: Mapping[str, object]  # as in the OCI image specification
